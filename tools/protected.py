"""Paths that stay out of reach even inside the workspace, which over SSH is often the home folder."""

import fnmatch
import os
import pwd
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import platformdirs

from ..core import folders

_CREDENTIALS = """
    .ssh .gnupg .aws .azure .kube .docker .oci .pki .password-store .netrc .git-credentials .npmrc .pypirc .pgpass
    .my.cnf .s3cfg .boto .vault-token .Xauthority .mozilla .thunderbird .bash_history .zsh_history
    .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties
    .terraform.d/credentials.tfrc.json .ollama/id_ed25519 .huggingface/token .cache/huggingface/token
    .cache/huggingface/stored_tokens .claude/.credentials.json .codex/auth.json .local/share/keyrings
    .local/share/kwalletd .local/share/python_keyring .config/gcloud .config/gh .config/hub .config/glab-cli
    .config/git/credentials .config/rclone .config/op .config/sops .config/doctl .config/github-copilot
    .config/containers/auth.json .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge
    .config/mozilla snap/firefox snap/chromium Library/Keychains Library/Cookies Library/Safari
"""
_MAC_BROWSERS = ("Google/Chrome", "Firefox", "BraveSoftware", "Microsoft Edge")
# Whatever is written here runs later, unconfined.
_STARTUP = """
    .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshrc .zshenv .zprofile .zlogin .zlogout
    .kshrc .cshrc .tcshrc .login .xprofile .xinitrc .xsessionrc .pam_environment .gitconfig .tmux.conf .oh-my-zsh
    .bashrc.d .config/fish .config/zsh .config/nushell .config/git .config/tmux .config/autostart .config/systemd
    .config/environment.d Library/LaunchAgents
"""
_SECRET_NAMES = """
    .env .env.* *.env .envrc *.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk *.tfvars *.tfstate id_rsa id_dsa
    id_ecdsa* id_ed25519* .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials credentials credentials.json
    credentials.toml credentials.y*ml secrets.json secrets.toml secrets.y*ml .secrets service-account*.json
"""
_SECRET = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES.split())), re.IGNORECASE)
_HARMLESS_ENDINGS = (".example", ".sample", ".template", ".pub")
_FOLDER_VARIABLES = ("HOME", "SAYSO_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


def is_protected(path: Path) -> bool:
    """Whether it is in Sayso's own folders or a credential store, which are never read or written."""
    return _is_under(path, unreadable())


def is_write_protected(path: Path) -> bool:
    """Whether it is protected, a shell start-up file or part of a git folder."""
    in_git = ".git" in f"{path}/{os.path.realpath(path)}".casefold().split("/")
    return in_git or _is_under(path, unreadable() + unwritable())


def is_secret(path: Path) -> bool:
    """Whether its name says that it holds keys or passwords."""
    names = (path.name, os.path.basename(os.path.realpath(path)))
    return any(_SECRET.match(name) and not name.endswith(_HARMLESS_ENDINGS) for name in names)


def unreadable() -> tuple[Path, ...]:
    """Sayso's folders and the credential stores, existing or not, by name and by where their links lead."""
    return _unreadable(*map(os.environ.get, _FOLDER_VARIABLES))


def unwritable() -> tuple[Path, ...]:
    """The start-up files, in the same way."""
    return _unwritable(os.environ.get("HOME"))


@lru_cache(maxsize=1)
def _unreadable(*_variables: str | None) -> tuple[Path, ...]:
    usual = (platformdirs.user_config_path("sayso"), platformdirs.user_data_path("sayso"))
    own = (folders.config(), folders.data(), folders.cache(), folders.sockets(), *usual)
    stores = [*_CREDENTIALS.split(), *(f"Library/Application Support/{name}" for name in _MAC_BROWSERS)]
    return _with_targets([*own, *_at_home(stores)])


@lru_cache(maxsize=1)
def _unwritable(_home: str | None) -> tuple[Path, ...]:
    return _with_targets(_at_home(_STARTUP.split()))


def _at_home(names: Sequence[str]) -> list[Path]:
    homes = [Path.home()]
    # ssh and others go by the account's home folder, whatever HOME says.
    with suppress(KeyError):
        homes.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    return [home / name for home in map(Path.resolve, homes) for name in names]


def _with_targets(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(form for path in paths for form in (path, Path(os.path.realpath(path)))))


def _is_under(path: Path, places: tuple[Path, ...]) -> bool:
    # Case is ignored because macOS ignores it.
    prefixes = _prefixes(places)
    return any(f"{form}/".casefold().startswith(prefixes) for form in (os.path.abspath(path), os.path.realpath(path)))


@lru_cache(maxsize=2)
def _prefixes(places: tuple[Path, ...]) -> tuple[str, ...]:
    return tuple(f"{place}/".casefold() for place in places)
