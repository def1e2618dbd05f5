"""Neo4j's configuration file, and the Java command lines that run the server and its admin tool."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from graphmem.errors import SetupError
from graphmem.server.browser import build_pages_url, ensure_browser_jar
from graphmem.server.java import JavaRuntime
from graphmem.server.ports import Ports

SERVER_CLASS = "org.neo4j.server.Neo4jCommunity"
_ADMIN_TOOL_CLASS = "org.neo4j.cli.AdminTool"

# Reasons for the non-obvious settings:
# - usage_report, allow_telemetry, fleet_*: by default the server reports usage and broadcasts on the local network.
# - use_parameter_size: planning a query takes up to a second, and by default is repeated for each size of its list
#   and string parameters.
# - expression_engine: by default a query is planned once more, for a code generator that only Neo4j Enterprise has.
# - custom_kernel_version: Neo4j Browser cannot parse the real version number.
# - content_security_policy_header: without it, Neo4j Browser requests scripts from external hosts.
_CONFIGURATION_TEMPLATE = """\
# Written by graphmem before each start; edits are lost.
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{bolt_port}
server.bolt.advertised_address=127.0.0.1:{bolt_port}
server.http.listen_address=127.0.0.1:{http_port}
server.http.advertised_address=127.0.0.1:{http_port}
server.memory.pagecache.size={page_cache_size}
db.query.default_language=CYPHER_25
dbms.usage_report.enabled=false
client.allow_telemetry=false
dbms.fleet_manager.enabled=false
server.fleet_discovery.enabled=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
internal.cypher.use_parameter_size=false
internal.cypher.expression_engine=interpreted
internal.dbms.custom_kernel_version=2026.8.1
internal.dbms.bolt.netty_server_shutdown_quiet_period_duration=0s
browser.post_connect_cmd=style {pages_url}/style.grass; play {pages_url}/guide.html
dbms.security.http_static_content_security_policy_header=\
default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://localhost:* ws://127.0.0.1:*
"""
_JAVA_OPTIONS = [
    "-Dfile.encoding=UTF-8",
    "--add-modules=jdk.incubator.vector",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
    "--enable-native-access=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dlog4j2.disable.jmx=true",
]
_UNSAFE_WARNING_JAVA_VERSION = 24  # the first version that warns about memory access through sun.misc.Unsafe
_INHERITED_VARIABLES = ("PATH", "HOME", "TMPDIR", "TEMP", "SYSTEMROOT")


@dataclass(frozen=True)
class Launcher:
    java: JavaRuntime
    jars_directory: Path
    server_directory: Path

    def write_configuration(self, ports: Ports, page_cache_size: str) -> None:
        for subdirectory in ("conf", "web"):
            (self.server_directory / subdirectory).mkdir(exist_ok=True)
        configuration = _CONFIGURATION_TEMPLATE.format(
            bolt_port=ports.bolt,
            http_port=ports.http,
            page_cache_size=page_cache_size,
            pages_url=build_pages_url(ports.http),
        )
        (self.server_directory / "conf/neo4j.conf").write_text(configuration)

    def run_admin_tool(self, *arguments: str) -> None:
        """Run Neo4j's admin tool. `arguments` are passed in a file, because other users can read a command line."""
        argument_file = self.server_directory / "admin-arguments"
        argument_file.touch(mode=0o600)
        try:
            argument_file.write_text("\n".join([_ADMIN_TOOL_CLASS, *arguments]))
            result = subprocess.run(
                [*self._build_java_command(), f"@{argument_file.name}"],
                cwd=self.server_directory,
                env=self._build_environment(),
                capture_output=True,
                check=False,
            )
        finally:
            argument_file.unlink()
        if result.returncode:
            output = (result.stdout + result.stderr).decode(errors="replace")
            last_line = output.strip().rpartition("\n")[2]
            raise SetupError(f"Neo4j's admin tool failed: {last_line} Run `graphmem doctor`.")

    def spawn_server(self, max_heap_size: str, log_file: Path) -> subprocess.Popen[bytes]:
        """Start the server in a new session, so that it outlives this process and does not receive its Ctrl-C."""
        with log_file.open("wb") as log_stream:
            command = [
                *self._build_java_command(ensure_browser_jar(self.jars_directory)),
                "-Xms256m",
                f"-Xmx{max_heap_size}",
                SERVER_CLASS,
                f"--home-dir={self.server_directory}",
                f"--config-dir={self.server_directory / 'conf'}",
                "--console-mode",
            ]
            return subprocess.Popen(
                command,
                cwd=self.server_directory,
                env=self._build_environment(),
                stdin=subprocess.DEVNULL,
                stdout=log_stream,
                stderr=log_stream,
                start_new_session=True,
            )

    def _build_java_command(self, *override_jars: Path) -> list[str]:
        """Return the Java executable and its options, with `override_jars` first on the class path."""
        class_path = os.pathsep.join(map(str, [*override_jars, self.jars_directory / "*"]))
        command = [str(self.java.executable), "-cp", class_path, *_JAVA_OPTIONS]
        if self.java.major_version >= _UNSAFE_WARNING_JAVA_VERSION:
            command.append("--sun-misc-unsafe-memory-access=allow")
        return command

    def _build_environment(self) -> dict[str, str]:
        # The server outlives this process, so it must not inherit this process's secrets or NEO4J_* variables.
        environment = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        if sys.platform == "linux":
            environment["LC_ALL"] = "C.UTF-8"  # otherwise Java decodes non-ASCII paths incorrectly
        environment["NEO4J_HOME"] = str(self.server_directory)
        return environment
