"""Both ends of a link in one process, with a fake sound card."""

import asyncio
import contextlib
import json
import os
import socket
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fake_sounddevice import FakeSounddevice
from support.sound import tone
from support.waiting import eventually

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.voice import devices as devices_module
from sayso.voice.devices import Devices
from sayso.voice.link import device as device_module
from sayso.voice.link import soundcard
from sayso.voice.link.check import check_devices
from sayso.voice.link.frames import FROM_SAYSO, MAX_PAYLOAD, VERSION, BadFrame, Frame, Kind, read_frame
from sayso.voice.link.serving import MAX_STREAMS, serve


@pytest.fixture
def sockets(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setattr(folders, "sockets", lambda: Path(folder))
        yield Path(folder)


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", card := FakeSounddevice())
    return card


@pytest.fixture
async def devices(sockets, tmp_path, monkeypatch):
    """On a server with no PortAudio."""
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    for name in ("SSH_CONNECTION", "SSH_TTY", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(devices_module, "WATCH_S", 0.01)
    devices = Devices(Settings())
    yield devices
    await devices.close()


@pytest.fixture
async def laptop(sockets, card):
    """Connects a laptop: the real station, or one that follows a script."""
    servers = []

    async def connect(script=None, microphone=""):
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(path := sockets / f"link-{9 - len(servers)}.sock"))
        os.utime(path, (len(servers), len(servers)))
        if script:
            servers.append(await asyncio.start_unix_server(script, sock=listener))
        else:
            servers.append(await serve(listener, soundcard.Soundcard(microphone), lent=True))
        return path

    yield connect
    for server in servers:
        server.close()
    await eventually(lambda: not card.streams)


def scripted(*frames, name="air", version=VERSION):
    """A station that greets, answers RECORD with these frames, and then says nothing more."""

    async def script(reader, writer):
        with contextlib.closing(writer):
            writer.write(Frame(Kind.HELLO, 0, json.dumps({"version": version, "name": name}).encode()).encode())
            if await reader.read(7):
                writer.write(b"".join(frame.encode() for frame in frames))
                await reader.read()

    return script


async def record(device, seconds):
    heard = bytearray()
    async for chunk in device.record():
        heard += chunk
        if len(heard) >= seconds * 32_000:
            await device.finish()
    return np.frombuffer(heard, np.int16)


async def test_a_device_with_only_48_khz_stereo_gives_16_khz_mono_and_is_open_only_meanwhile(laptop, devices, card):
    await laptop()
    device = await devices.current()
    assert not card.captured_s
    samples = await record(device, 0.3)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440
    await eventually(lambda: not card.streams)


async def test_finishing_delivers_everything_said_so_far_even_to_a_slow_reader(laptop, devices, card):
    await laptop()
    device = await devices.current()
    chunks = device.record()
    heard = await anext(chunks)
    await eventually(lambda: card.captured_s > 0.4)
    said_s = card.captured_s
    await device.finish()
    heard += b"".join([chunk async for chunk in chunks])
    assert len(heard) / 32_000 >= said_s


async def test_finishing_does_not_wait_a_round_trip_for_the_station(laptop, devices):
    await laptop(scripted(*[Frame(Kind.SOUND, 1, bytes(8000))] * 8))
    assert len(await record(await devices.current(), 0.25)) == 32_000


async def test_a_recording_cancelled_while_the_device_opens_closes_it(laptop, devices, card):
    card.opening_s = 0.2
    await laptop()
    recording = asyncio.create_task(record(await devices.current(), 9))
    await eventually(lambda: card.opening)
    recording.cancel()
    await eventually(lambda: card.opened and not card.streams)


async def test_an_unplugged_microphone_fails_and_a_new_one_is_found(laptop, devices, card, monkeypatch):
    await laptop(microphone="usb")
    device = await devices.current()
    with pytest.raises(SaysoError, match=r"No microphone is called usb\. There are: Headset"):
        await record(device, 0.1)
    card.plugged_in.append("USB microphone")
    with pytest.raises(SaysoError, match="microphone stopped"):
        async for _ in device.record():
            assert card.streams[0].device == 1
            monkeypatch.setattr(soundcard, "STALL_S", 0.3)
            card.delivering = False


async def test_dropped_sound_is_logged(laptop, devices, card, caplog):
    card.overflowing = True
    await laptop()
    await record(await devices.current(), 0.05)
    assert "dropped some sound" in caplog.text


async def test_playing_is_whole_and_cancelling_is_silence(laptop, devices, card):
    await laptop()
    device = await devices.speaker()
    await device.play(tone(0.3), 16_000)
    assert np.count_nonzero(np.frombuffer(card.played, np.int16)) / 96_000 == pytest.approx(0.3, abs=0.01)
    await eventually(lambda: not card.streams)
    playing = asyncio.create_task(device.play(tone(600), 16_000))
    await eventually(lambda: card.streams)
    playing.cancel()
    await eventually(lambda: not card.streams)


async def test_the_newest_link_wins_and_stale_or_silent_ones_are_passed_over(laptop, devices, sockets, monkeypatch):
    names = devices.watch()
    await laptop(scripted(name="old"))
    assert await anext(names) == "old (ssh)"
    await laptop(scripted(name="new\x1b[2J"))
    assert await anext(names) == "new␛[2J (ssh)"
    monkeypatch.setattr(device_module, "GREETING_S", 0.1)
    await laptop(lambda reader, _: reader.read())
    shared = await laptop(lambda _, writer: writer.close())
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(stale := sockets / "link-stale.sock"))
    assert (await devices.current()).name.startswith("new")
    await eventually(lambda: not stale.exists() and not shared.exists())


@pytest.mark.parametrize(("version", "side"), [(VERSION - 1, "the laptop"), (VERSION + 1, "the server")])
async def test_a_version_mismatch_names_the_side_to_upgrade(laptop, devices, version, side):
    await laptop(scripted(version=version))
    with pytest.raises(SaysoError, match=f"Upgrade it on {side}"):
        await devices.current()


@pytest.mark.parametrize("last", [[], [Frame(Kind.RECORD, 1)], [Frame(Kind.SOUND, 1, b"odd")]])
async def test_a_link_that_stalls_or_breaks_the_rules_is_lost_not_finished(laptop, devices, monkeypatch, last):
    monkeypatch.setattr(device_module, "STALL_S", 0.1)
    await laptop(scripted(Frame(Kind.SOUND, 1, bytes(640)), *last))
    with pytest.raises(SaysoError, match=r"link to air \(ssh\) was lost"):
        await record(await devices.current(), 0)


async def test_a_link_is_not_lost_because_this_process_was_held_up(laptop, devices, monkeypatch):
    async def script(reader, writer):
        with contextlib.closing(writer):
            writer.write(Frame(Kind.HELLO, 0, json.dumps({"version": VERSION}).encode()).encode())
            await reader.read(7)
            writer.write(Frame(Kind.SOUND, 1, bytes(640)).encode() + Frame(Kind.END, 1).encode())
            time.sleep(0.2)
            await reader.read()

    monkeypatch.setattr(device_module, "OPENING_S", 0.1)
    monkeypatch.setattr(device_module, "CATCH_UP_S", 30)
    await laptop(script)
    assert len(await record(await devices.current(), 9)) == 320


@pytest.mark.parametrize(
    "frames",
    [
        [Frame(Kind.HELLO)],
        [Frame(Kind.RECORD, 1, b"another device")],
        [Frame(Kind.PLAY, 1, (1).to_bytes(2))],
        [Frame(Kind.SOUND, 1, bytes(MAX_PAYLOAD + 2))],
        [Frame(Kind.RECORD, number) for number in range(MAX_STREAMS + 1)],
        [Frame(Kind.PLAY, 1, (8000).to_bytes(2)), *[Frame(Kind.SOUND, 1, bytes(2))] * 1000],
    ],
)
async def test_the_laptop_hangs_up_on_anything_but_bounded_sound(laptop, frames):
    reader, writer = await asyncio.open_unix_connection(await laptop())
    assert json.loads((await read_frame(reader, [Kind.HELLO])).payload).keys() == {"version", "name"}
    writer.write(b"".join(frame.encode() for frame in frames))
    assert await asyncio.wait_for(reader.read(), 20) == b""
    writer.close()


@given(st.binary(max_size=40))
def test_any_bytes_are_a_frame_or_end_the_connection(data):
    async def read():
        reader = asyncio.StreamReader()
        reader.feed_data(data)
        reader.feed_eof()
        return await read_frame(reader, FROM_SAYSO)

    with contextlib.suppress(BadFrame, EOFError):
        assert data.startswith(asyncio.run(read()).encode())


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({}, "needs PortAudio"),
        ({"SSH_CONNECTION": "192.0.2.1 5000 192.0.2.9 22"}, r"sayso ssh ada@192.0.2.9$"),
        ({"SSH_CONNECTION": "192.0.2.1 5000 192.0.2.9 2200", "TMUX": "x"}, "-p 2200 ada@192.0.2.9 -- tmux attach$"),
        ({"SAYSO_LINK_REFUSED": "1"}, "forbids socket forwarding"),
    ],
)
async def test_without_a_microphone_one_line_says_what_to_do(devices, monkeypatch, variables, advice):
    for name, value in (variables | {"LOGNAME": "ada"}).items():
        monkeypatch.setenv(name, value)
    assert await anext(devices.watch()) is None
    with pytest.raises(SaysoError, match=advice):
        await devices.current()


@pytest.fixture
def own_microphones(tmp_path, monkeypatch):
    module = "import sys\nfrom support.fake_sounddevice import *\ncard = sys.modules[__name__] = FakeSounddevice()\n"
    (tmp_path / "sounddevice.py").write_text(
        module + "card.__spec__ = None\ncard.plugged_in += ['Desk']\ncard._initialize()"
    )
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{Path(__file__).parents[1]}", prepend=os.pathsep)


async def test_naming_a_microphone_of_this_machine_puts_it_before_the_link(laptop, own_microphones):
    await laptop(scripted())
    devices = Devices(settings := Settings())
    try:
        names = devices.watch()
        # The link does not wait for this machine's own sound system.
        assert (await anext(names), devices.inputs()) == ("air (ssh)", [])
        assert (await anext(names), devices.inputs()) == ("air (ssh)", ["Headset", "Desk"])
        for setting, name in (("desk", "Desk"), ("absent", "air (ssh)"), ("head", "Headset"), ("", "air (ssh)")):
            settings.microphone = setting
            assert [(await devices.current()).name, (await devices.speaker()).name, await anext(names)] == [name] * 3
    finally:
        await devices.close()


async def test_the_sound_system_cannot_write_on_the_screen(sockets, own_microphones, tmp_path, capfd):
    with (tmp_path / "sounddevice.py").open("a") as module:
        module.write("\nimport os\nos.write(1, b'ALSA lib')\nos.write(2, b'ALSA lib')")
    devices = Devices(Settings())
    try:
        assert (await devices.current()).name == "Headset"
    finally:
        await devices.close()
    assert capfd.readouterr() == ("", "")


async def test_a_local_microphone_works_in_an_ssh_session_and_follows_the_setting(
    sockets, own_microphones, monkeypatch
):
    monkeypatch.setenv("SSH_TTY", "/dev/pts/1")
    devices = Devices(settings := Settings())
    assert (await record(await devices.current(), 0.1)).any()
    assert devices.inputs() == ["Headset", "Desk"]
    settings.microphone = "desk"
    assert (await devices.current()).name == "Desk"
    await devices.close()
    assert not list(sockets.iterdir())


async def test_doctor_reports_the_link_and_opens_the_microphone(devices, laptop, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 50000 127.0.0.1 2200")
    microphone, link = await check_devices(devices)
    assert (microphone.ok, link.ok) == (False, False)
    assert "sayso ssh -p 2200" in link.fix
    await laptop()
    microphone, link = await check_devices(devices)
    assert (microphone.ok, link.ok) == (True, True)
    assert "(ssh)" in link.found

    def refuse(*_, **__):
        raise SaysoError("The microphone is busy.")

    monkeypatch.setattr(soundcard.Soundcard, "record", refuse)
    microphone, link = await check_devices(devices)
    assert (microphone.ok, link.ok) == (False, True)
    assert "busy" in microphone.found and microphone.fix
