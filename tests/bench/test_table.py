import sysconfig

from bench.table import python_build, ratio_of


def test_a_ratio_is_of_medians_and_has_the_range_of_its_turns():
    assert ratio_of([10, 30, 12], [20, 20, 10]) == (0.6, "0.60× (0.50 to 1.50)")
    assert ratio_of([3], [2]) == (1.5, "1.50×")


def test_the_figures_name_how_python_was_built(monkeypatch):
    for options, words in (
        ("'--enable-optimizations' '--with-lto'", "with PGO and with LTO"),
        ("'--enable-shared'", "without PGO and without LTO"),
    ):
        monkeypatch.setitem(sysconfig.get_config_vars(), "CONFIG_ARGS", options)
        assert python_build().endswith(words)
