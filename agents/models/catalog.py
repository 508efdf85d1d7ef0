"""The models that Sayso offers, and what their names mean."""

from ...core.events import ModelEntry

HUB = "hub:"
RECOMMENDED = ModelEntry(
    name="qwen3:4b-instruct", size=2_500_000_000, installed=False, note="recommended: good in English and Chinese"
)
COMPACT = ModelEntry(
    name="hub:HuggingFaceTB/SmolLM2-1.7B-Instruct",
    size=3_400_000_000,
    installed=False,
    note="compact: quicker, weak in Chinese; 1.8 GB once imported",
)
# Models sold as 3B have as few as 2.9 billion.
CAPABLE_PARAMETERS = 2_800_000_000


def usual_choice(entries: list[ModelEntry]) -> ModelEntry | None:
    """One of ours that needs no download, or else the recommended one."""
    ours = [entry for offer in (RECOMMENDED, COMPACT) for entry in entries if entry.name == offer.name]
    return max(ours, key=lambda entry: entry.installed, default=None)


def ollama_name(name: str) -> str:
    return f"hub/{name.removeprefix(HUB)}" if name.startswith(HUB) else name


def shown_name(name: str) -> str:
    name = name.removesuffix(":latest")
    return HUB + name.removeprefix("hub/") if name.startswith("hub/") and name.count("/") == 2 else name
