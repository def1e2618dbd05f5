import pytest

from graphmem.server import swap


@pytest.mark.parametrize(
    ("directory_names", "expected_survivor"),
    [(["data", "data.new"], "data"), (["data.old", "data.new"], "data.new"), (["data", "data.old"], "data")],
)
def test_recover_swap_leaves_one_complete_store(tmp_path, directory_names, expected_survivor):
    for name in [*directory_names, "vacuum"]:
        (tmp_path / name / f"was {name}").mkdir(parents=True)

    swap.recover_swap(tmp_path)

    remaining_paths = [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")]
    assert remaining_paths == ["data", f"data/was {expected_survivor}"]
