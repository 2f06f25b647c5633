"""Errors, notices and bars."""

import numpy as np
import pytest

from topicdrift.runtime.errors import TopicdriftError, check_choice, check_positive, check_whole
from topicdrift.runtime.progress import notice, printable, progress, showing_bars


def test_good_settings_pass_as_plain_values():
    assert type(check_whole("n", np.uint8(3), least=3, most=3)) is int
    assert type(check_positive("x", np.float32(0.5))) is float
    assert check_choice("mode", "b", ("a", "b")) == "b"


@pytest.mark.parametrize("bad", [0, -1, True, None, "3", float("nan"), float("inf"), [1]])
def test_a_bad_setting_is_named_with_its_value(bad):
    for check in (check_whole, check_positive, lambda *given: check_choice(*given, {"a"})):
        with pytest.raises(TopicdriftError, match="setting must be") as raised:
            check("setting", bad)
        assert repr(bad) in str(raised.value)


def test_users_text_cannot_drive_the_terminal(caplog):
    assert printable("naïve 中文\t[b]\n") == "naïve 中文\t[b]\n"
    notice("a\x1b[2Jb\rc\u202ed\x9b")
    assert caplog.messages == ["a\ufffd[2Jb\ufffdc\ufffdd\ufffd"]


def test_only_the_outermost_wanted_bar_is_drawn_and_on_standard_error(capsys):
    with progress("unwanted", 1) as advance:
        advance()
    with showing_bars(), progress("outer", 2) as advance, progress("inner", 1):
        advance()
    printed = capsys.readouterr()
    assert printed.out == "" and "outer" in printed.err
    assert "inner" not in printed.err and "unwanted" not in printed.err
