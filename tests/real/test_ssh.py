"""`sayso ssh` against a real sshd. Both ends are this machine, and only the laptop's side has a sound system."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.sound import NO_SOUND, VirtualSound, tone, tone_seconds
from support.sshd import HOST, SlowLink, sshd
from support.terminal import SAYSO
from support.waiting import PATIENCE, eventually, wait_until

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.voice.devices import Devices
from sayso.voice.link import device as device_module
from sayso.voice.link.remote import LINKS


@pytest.fixture(scope="module")
def server():
    with sshd() as server:
        yield server


@pytest.fixture
async def devices(monkeypatch):
    """As a Sayso on the server has them."""
    monkeypatch.setenv("PULSE_SERVER", NO_SOUND["PULSE_SERVER"])
    # A laptop here starts its station on the same busy cores.
    monkeypatch.setattr(device_module, "GREETING_S", PATIENCE)
    devices = Devices(Settings())
    yield devices
    await devices.close()


def run(server, *arguments):
    command = [SAYSO, "ssh", *server.options, *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE)


@contextlib.contextmanager
def connected(server, sound, *options, sayso=SAYSO):
    """Yields a way to say something there and end it with a key, which returns once the key has crossed the link."""

    def say(pcm):
        sound.say(pcm)
        laptop.stdin.write(b" ")
        laptop.stdin.flush()
        assert laptop.stdout.read(1) == b" "

    command = [sayso, "ssh", *server.options, *options, HOST, "--", "echo connected; cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | sound.env, **pipes) as laptop:
        try:
            assert b"connected" in laptop.stdout.readline()
            yield say
        finally:
            laptop.terminate()


async def seconds_heard(device, say, seconds):
    heard = bytearray()

    async def collect():
        async for chunk in device.record():
            heard.extend(chunk)

    collecting = asyncio.create_task(collect())
    await eventually(lambda: heard or collecting.done())
    await asyncio.to_thread(say, tone(seconds))
    await device.finish()
    await collecting
    return tone_seconds(heard)


def test_the_command_gets_a_terminal_and_its_status_comes_back(server):
    done = run(server, "-q", HOST, "-T", "--", """test -t 0 && printf '%s\\n' "it's 100% 好!" '$HOME'; exit 7""")
    assert done.stdout.splitlines() == ["it's 100% 好!", "$HOME"]
    assert done.returncode == 7


def test_sayso_is_found_on_a_login_shells_path(server):
    assert "SSH OPTIONS" in run(server, HOST, "--", "sayso", "ssh", "--help").stdout


def test_a_missing_sayso_says_how_to_install_it():
    with sshd() as server:
        server.profile.write_text("PATH=/nowhere\n")
        done = run(server, HOST)
    assert done.returncode == 127
    assert "make install" in done.stderr


def test_the_socket_is_private_fresh_and_gone_afterwards(server):
    listings = [run(server, "-q", HOST, "--", f"ls -lt {folders.sockets()}/{LINKS}").stdout for _ in range(2)]
    names = {listing.splitlines()[0].split()[-1] for listing in listings}
    assert all(listing.startswith("srw-------") for listing in listings)
    assert len(names) == 2
    assert not any(map(os.path.exists, names))


def test_forbidden_forwarding_is_explained_and_the_command_still_runs():
    with sshd("AllowStreamLocalForwarding no") as server:
        done = run(server, HOST, "--", "echo typing $SAYSO_LINK_REFUSED")
    assert "forbids socket forwarding" in done.stdout
    assert "typing 1" in done.stdout
    assert done.returncode == 0


async def test_sound_crosses_a_slow_link_whole_in_both_directions(server, devices):
    with VirtualSound() as sound, SlowLink(server.port) as link, connected(server, sound, *link.options) as say:
        device = await devices.current()
        assert device.name.endswith("(ssh)")
        assert not sound.microphone_is_open()
        assert await seconds_heard(device, say, 1) == pytest.approx(1, abs=0.03)
        await eventually(lambda: not sound.microphone_is_open())
        with sound.listen() as played:
            await device.play(tone(1), 16_000)
            ended = len(played)
            await eventually(lambda: tone_seconds(played) > 0.97 and len(played) > ended + 16_000)
        assert tone_seconds(played) == pytest.approx(1, abs=0.03)


async def test_the_newest_connection_has_the_microphone_even_when_ssh_shares_one(server, devices):
    sharing = ["-o", "ControlMaster=auto", "-o", f"ControlPath={server.folder}/master"]
    with VirtualSound() as first, VirtualSound() as second, connected(server, first, *sharing) as say_first:
        older = await devices.current()
        with connected(server, second, *sharing) as say_second:
            newer = await devices.current()
            assert await seconds_heard(newer, say_second, 0.3) > 0.2
        await eventually(lambda: newer.closed)
        assert await devices.current() is older
        assert await seconds_heard(older, say_first, 0.3) > 0.2


async def test_a_dropped_link_fails_the_recording_closes_the_microphone_and_is_cleared(server, devices):
    with VirtualSound() as sound, SlowLink(server.port) as link, connected(server, sound, *link.options):
        with pytest.raises(SaysoError, match="was lost"):
            async for _ in (await devices.current()).record():
                link.drop()
        wait_until(lambda: not sound.microphone_is_open(), "the microphone to close")
    # sshd takes a moment of its own to let go of the socket.
    async with asyncio.timeout(PATIENCE):
        while await devices.newest_link() or any(folders.sockets().glob(LINKS)):
            await asyncio.sleep(0.02)
    assert await anext(devices.watch()) is None


async def test_the_laptop_install_is_small_and_lends_its_microphone(server, devices, tmp_path):
    source = Path(__file__).parents[2]
    for folder in ("laptop", "cli", "core", "voice"):
        shutil.copytree(source / folder, tmp_path / "clone" / folder)
    shutil.copy(source / "__init__.py", tmp_path / "clone")
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "-q", tmp_path / "clone/laptop"], check=True)
    assert sum(file.lstat().st_size for file in venv.rglob("*")) < 150e6
    assert subprocess.run([venv / "bin/sayso", "doctor"]).returncode == 2
    with VirtualSound() as sound, connected(server, sound, sayso=venv / "bin/sayso") as say:
        assert await seconds_heard(await devices.current(), say, 0.3) > 0.2


async def test_a_microphone_that_goes_away_fails_the_recording_and_prints_nothing(devices, monkeypatch, capfd):
    with VirtualSound() as sound:
        monkeypatch.setenv("PULSE_SERVER", sound.env["PULSE_SERVER"])
        with pytest.raises(SaysoError, match="stopped"):
            async for _ in (await devices.current()).record():
                sound.unplug()
    assert capfd.readouterr() == ("", "")


def test_doctor_hears_the_laptop_through_a_jump_host(server, tmp_path):
    checks = "from sayso.voice.link.check import *; print(*check(Settings())[:2])"
    with sshd() as gateway, VirtualSound() as sound:
        hosts = {"gateway": gateway, HOST: server}
        config = tmp_path / "ssh_config"
        config.write_text("".join(f"Host {n}\n{(h.folder / 'ssh_config').read_text()}\n" for n, h in hosts.items()))
        command = [SAYSO, "ssh", "-F", config, "-J", "gateway", HOST, "--", f"{sys.executable} -c '{checks}'"]
        done = subprocess.run(command, env=os.environ | sound.env, input="", capture_output=True, text=True)
    assert "part='Microphone', ok=True" in done.stdout
    assert "part='SSH link', ok=True, found='Connected to" in done.stdout
