import os
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from fakes.readers import Osdp, Usb, Wiegand, wiegand_bits
from osdp import LibFlag

from edge.access.cards import Notation, parse_card
from edge.config import parse_config
from edge.errors import HardwareError
from edge.hardware.keypads import Keypads
from edge.hardware.readers.kinds import check_reader, open_reader
from edge.hardware.readers.wiegand import card_of, key_of


@pytest.fixture
def connect(fakes, tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_KEYPAD", str(tmp_path / "input"))
    (tmp_path / "input").mkdir()
    with ExitStack() as stack:

        def connect(far_side):
            stack.enter_context(closing(far_side))
            return stack.enter_context(closing(open_reader(section(far_side))))

        yield connect


def section(far_side):
    return parse_config(far_side.config, "").reader


def take(reader, count):
    reads, deadline = [], time.monotonic() + 20
    while len(reads) < count:
        assert time.monotonic() < deadline, reads
        reads += reader.read(0.1)
    return reads


def cards(reader, count):
    return [read.card for read in take(reader, count)]


@pytest.mark.parametrize(
    ("bits", "card"),
    [
        ("1 00000001 0000000000000001 0", 1 << 16 | 1),
        ("0 0000000000000011 0000000000000101 1", 3 << 16 | 5),
        ("1 0000000000000000 0100000000000000000 0", 1 << 17),  # the bit under both parities
    ],
)
def test_each_length_gives_its_data_bits_and_no_damaged_frame_does(bits, card):
    bits = bits.replace(" ", "")
    assert card_of(bits) == str(card)
    for at, bit in enumerate(bits):
        assert card_of(bits[:at] + "10"[int(bit)] + bits[at + 1 :]) is None
        assert card_of(bits[:at] + bits[at + 1 :]) is None


def test_a_35_bit_card_is_the_one_that_a_list_names_and_no_damaged_frame_is():
    for facility, number in (1234, 567890), (4095, 1), (7, 99):
        bits = [0, 0, *map(int, f"{facility:012b}{number:020b}"), 0]
        bits[1] = sum(bits[at] for at in range(2, 34) if at % 3 != 1) % 2
        bits[34] = 1 - sum(bits[at] for at in range(1, 33) if at % 3) % 2
        bits[0] = 1 - sum(bits) % 2
        frame = "".join(map(str, bits))
        assert card_of(frame) == parse_card(f"{facility}:{number}", Notation.BITS_35)
        for at, bit in enumerate(bits):
            assert card_of(f"{frame[:at]}{1 - bit}{frame[at + 1 :]}") is None


def test_a_frame_of_another_length_is_told_once_and_is_no_fault_yet(connect):
    reader = connect(wires := Wiegand())
    wires.send("10" * 24)
    assert (reader.read(40), reader.fault()) == ([], None)
    assert "48 bits" in reader.misreads.take().cause
    assert reader.misreads.take() is None


def test_readers_that_reverse_the_bytes(connect, tmp_path):
    wires, usb = Wiegand(), Usb(tmp_path)
    wires.config += "reverse_bytes = true\n"
    usb.config += "reverse_bytes = true\nhexadecimal = true\n"
    readers = connect(wires), connect(usb)
    wires.tap(0x00072351, 34)
    usb.send([*"00072351", "ENTER"])
    assert [cards(reader, 1) for reader in readers] == [[str(0x51230700)]] * 2


def test_a_french_usb_reader_gives_the_card_or_a_fault_and_never_another_card(connect, tmp_path):
    reader = connect(usb := Usb(tmp_path))
    usb.shift(True)
    usb.send([*"5Q1B07C4", "ENTER"])  # its A is where a US keyboard has Q
    assert reader.read(40) == []
    assert '"x?xxxxxx"' in reader.fault() and "US keyboard layout" in reader.fault()
    usb.tap(8061234)
    assert (cards(reader, 1), reader.fault()) == (["8061234"], None)


def test_a_sign_on_a_digits_key_is_no_digit(connect, tmp_path):
    reader = connect(usb := Usb(tmp_path))
    for is_shifted, keys in (False, "1"), (True, "3"), (False, [*"4806", "ENTER"]):
        usb.shift(is_shifted)
        usb.send(keys)
    assert reader.read(40) == []
    assert '"x?xxxx"' in reader.fault()


def test_a_usb_reader_without_enter_is_a_fault_and_a_late_end_is_no_card(connect, tmp_path):
    reader = connect(usb := Usb(tmp_path))
    usb.send("80", age=10)
    assert reader.read(40) == reader.read(0) == []
    assert "no Enter" in reader.fault()
    usb.send([*"61234", "ENTER"], age=9)
    assert reader.read(40) == []


def test_keys_of_four_and_eight_bits():
    frames = "0111", "1010", "01001011", "11110000", "1100", "01110111", "1"
    assert list(map(key_of, frames)) == ["7", "clear", "enter", "0", None, None, None]


def test_wiegand_cards_in_quick_succession_among_damaged_ones(connect):
    reader, good = connect(wires := Wiegand()), wiegand_bits(8061234)
    bad_parity = good[:-1] + "10"[int(good[-1])]
    wires.send(bad_parity, good[1:], good, wiegand_bits(1 << 31, 34), wiegand_bits(1 << 34, 37))
    assert cards(reader, 3) == ["8061234", str(1 << 31), str(1 << 34)]
    wires.type("19*#")
    assert take(reader, 4) == ["1", "9", "clear", "enter"]


def test_swapped_wiegand_wires_are_a_fault_until_a_card_is_read(connect):
    reader = connect(wires := Wiegand())
    wires.send(*[wiegand_bits(77).translate(str.maketrans("01", "10"))] * 5)
    assert reader.read(40) == []
    assert "swapped" in reader.fault()
    wires.tap(77)
    assert (cards(reader, 1), reader.fault()) == (["77"], None)


@pytest.mark.parametrize("kind", ["wiegand", "usb"])
def test_a_read_carries_the_time_of_its_card(connect, tmp_path, kind):
    reader = connect(far_side := Wiegand() if kind == "wiegand" else Usb(tmp_path))
    before = time.monotonic()
    far_side.tap(5, age=10)
    assert before - 10.01 < take(reader, 1)[0].time < time.monotonic() - 9.99


def test_a_late_key_clears_and_keys_need_the_setting(connect):
    reader = connect(wires := Wiegand())
    wires.send("0001", age=10)
    assert take(reader, 1) == ["clear"]
    wires.config = wires.config.replace("true", "false")
    with closing(open_reader(section(wires))) as without:
        wires.send("0001", wiegand_bits(5))
        assert cards(without, 1) == ["5"]


def test_a_usb_reader_is_no_keypad(connect, tmp_path):
    reader = connect(usb := Usb(tmp_path))
    os.mkfifo(tmp_path / "input/event0")
    with closing(Keypads(usb.device)) as keypads:
        assert keypads.connect() == 1
        usb.send("99", age=5)  # what is left of a broken read
        usb.tap(8061234)
        usb.send([*"7B0132", "ENTER", "ENTER"])
        assert list(keypads.keys(0)) == []
    assert cards(reader, 2) == ["8061234"] * 2
    assert sys.modules["evdev"].grabbed == {"event0", "event7"}


def test_the_end_of_a_usb_read_whose_start_was_lost_is_no_card(connect, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.hardware.readers.usb.GAP_SECONDS", 60)
    reader = connect(usb := Usb(tmp_path))
    usb.overflow()
    usb.send([*"34", "ENTER"])
    usb.tap(8061234)
    assert cards(reader, 1) == ["8061234"]


def test_an_unplugged_usb_reader_is_named(connect, tmp_path):
    reader = connect(usb := Usb(tmp_path))
    usb.tap(1)
    Path(usb.node).unlink()
    for attempt in lambda: reader.read(1), lambda: check_reader(section(usb)):
        with pytest.raises(HardwareError, match="usb-reader-event-kbd cannot be read"):
            attempt()


def test_osdp_cards_and_keys_and_none_that_waited_counts_as_new(connect, tmp_path):
    far_side = Osdp(tmp_path)
    far_side.tap(1)
    started, reader = time.monotonic(), connect(far_side)
    assert take(reader, 1)[0].time < started - 1
    far_side.connect()
    far_side.tap(8061234)
    far_side.send(f"{0x04A1B2C3D4E5F6:056b}")
    far_side.type("1*#")
    first, second, *keys = take(reader, 5)
    assert (first.card, second.card) == ("8061234", str(0x04A1B2C3D4E5F6))
    assert (keys, reader.fault()) == (["1", "clear", "enter"], None)
    assert started < first.time < time.monotonic()

    far_side.cut = True
    time.sleep(0.2)
    tapped = time.monotonic()
    for card in range(1, 13):
        far_side.tap(card)
    time.sleep(1.5)
    far_side.cut = False
    assert max(read.time for read in take(reader, 12)) < tapped + 0.1


@pytest.mark.slow
def test_an_osdp_reader_is_heard_soon_after_a_long_outage(connect, tmp_path):
    reader = connect(far_side := Osdp(tmp_path))
    far_side.connect()
    far_side.cut = True
    while not reader.fault():  # libosdp has given it up, for five minutes
        assert reader.read(0.1) == []
    far_side.cut, deadline = False, time.monotonic() + 60
    while reader.fault():
        assert (reader.read(0.1), time.monotonic() < deadline) == ([], True)
    far_side.connect()
    tapped = time.monotonic()
    far_side.tap(7)
    [read] = take(reader, 1)
    assert (read.card, read.time > tapped - 1) == ("7", True)


@pytest.mark.parametrize(
    "keying",
    [(None, None), (None, LibFlag.InstallMode), (b"another reader's", LibFlag.EnforceSecure)],
    ids=["plain text", "the default key", "another key"],
)
def test_an_osdp_reader_without_the_key_is_never_heard(connect, tmp_path, monkeypatch, keying):
    monkeypatch.setattr("edge.hardware.readers.osdp.CONNECT_SECONDS", 1)
    reader = connect(far_side := Osdp(tmp_path, *keying))
    far_side.tap(1)
    assert reader.read(1.2) == []
    assert "secure channel" in reader.fault()


@pytest.mark.parametrize(("flag", "status"), [(LibFlag.InstallMode, 0), (None, 1)])
def test_only_a_reader_in_install_mode_is_paired(foveagate, tmp_path, monkeypatch, flag, status):
    if status:
        monkeypatch.setattr("edge.hardware.readers.osdp.PAIRING_SECONDS", 0.5)
    with closing(Osdp(tmp_path, None, flag)) as far_side:
        (tmp_path / "door.toml").write_text(far_side.config)
        assert foveagate("--config", tmp_path / "door.toml", "pair-reader").status == status
        if not status:
            with closing(open_reader(section(far_side))) as reader:
                far_side.tap(7)
                assert cards(reader, 1) == ["7"]


def test_an_unplugged_osdp_adapter_is_an_error(connect, tmp_path):
    reader = connect(far_side := Osdp(tmp_path))
    far_side.close()
    with pytest.raises(HardwareError, match="OSDP adapter"):
        take(reader, 1)


@pytest.mark.parametrize(
    ("text", "cause"), [("secret", "32 hexadecimal"), (bytes(range(48, 64)).hex(), "default key")]
)
def test_a_wrong_key_file_is_named(tmp_path, text, cause):
    with closing(Osdp(tmp_path)) as far_side:
        (tmp_path / "reader.key").write_text(text)
        with pytest.raises(HardwareError, match=cause):
            check_reader(section(far_side))
