from graphmem.cli import main

main(prog_name="graphmem")
