"""Every setting. Flags beat SAYSO_* variables, which beat config.toml; the workspace has no say."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class McpServer(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    command: str
    args: list[str] = []
    env: dict[str, str] = {}
    roles: list[str] = ["assistant", "coder"]


class Price(BaseModel):
    """Per million tokens."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    prompt: float = Field(ge=0)
    reply: float = Field(ge=0)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SAYSO_", env_ignore_empty=True, extra="forbid")

    model: str = Field(default="", description="An Ollama model, or hub:OWNER/NAME to import from Hugging Face")
    role_models: dict[str, str] = Field(default={}, description="A model for each role that should have its own")
    server: str = Field(default="", description="The address of an OpenAI-compatible server, in place of Ollama")
    context_tokens: int = Field(default=8192, ge=1024, description="The most context to use, if the model has it")
    think: bool = Field(default=False, description="Let a model that can think do so")
    templates: bool = Field(default=True, description="Match plain requests against sentence templates first")

    speech_model: str = Field(default="small", description="A Whisper size, hub name or folder")
    language: str = Field(default="auto", description="auto, en, zh or another Whisper language code")
    microphone: str = Field(default="", description="Part of an input device's name; empty for the system's own")
    words: list[str] = Field(default=[], description="Words and names that you use and Whisper gets wrong")
    review: bool = Field(default=False, description="Leave all speech in the prompt for Enter, not only unsure speech")
    wake_word: str = Field(default="computer", description="The English or Chinese phrase that /listen waits for")
    speak: bool = Field(default=False, description="Speak replies")
    voice_en: str = Field(default="en_US-ljspeech-medium", description="The Piper voice for English")
    voice_zh: str = Field(default="zh_CN-huayan-medium", description="The Piper voice for Chinese")
    tidy_dictation: bool = Field(default=False, description="Let the model fix punctuation and fillers in dictation")

    read_only: bool = Field(default=False, description="Remove every tool that changes anything")
    private: bool = Field(default=False, description="Store nothing: no conversation, memory or undo copy")
    undo_megabytes: int = Field(default=2000, ge=1, description="The size of the undo store")

    embedding_model: str = Field(
        default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="The sentence-transformers model for memory",
    )
    chroma_server: str = Field(default="", description="The address of a Chroma server, in place of the local index")
    conversation_tokens: int = Field(
        default=0, ge=0, description="Start a new conversation, with a summary, past this many tokens; 0 for never"
    )
    daily_tokens: int = Field(default=0, ge=0, description="Start no turn past this many tokens a day; 0 for no limit")
    prices: dict[str, Price] = Field(default={}, description="For each model, the price of a million tokens")

    web: Literal["off", "fetch", "searxng", "tavily"] = Field(
        default="off", description="off, fetch (pages only), or searxng or tavily (search too)"
    )
    searxng: str = Field(default="", description="The address of a SearXNG server")
    mcp: dict[str, McpServer] = Field(default={}, description="MCP servers, by name")

    theme: Literal["auto", "dark", "light"] = Field(default="auto", description="auto, dark or light")
    face: bool = Field(default=True, description="Show the face")
    motion: bool = Field(default=True, description="Let the face move")
    output_lines: int = Field(default=2000, ge=10, description="How many lines of tool output to keep on screen")
    keys: dict[str, str] = Field(default={}, description="Other keys for the app's actions")
    debug: bool = Field(default=False, description="Write debug.log in the data folder")
