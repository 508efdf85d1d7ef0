import pytest

from sayso.core.secrets import mask

# Put together here, so that no scanner takes them for real keys.
BODY = "a1B2c3D4" * 4


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"use sk-proj-{BODY}.", "use [masked]."),
        (f"ghp_{BODY} hf_{BODY}", "[masked] [masked]"),
        (f"密钥sk-{BODY}别忘了", "密钥[masked]别忘了"),
        ("AKIA" + "A1B2" * 4, "[masked]"),
        (f"eyJ{BODY}.{BODY}.{BODY}", "[masked]"),
        (f"a\n-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----\nb", "a\n[masked]\nb"),
        ("postgres://ann:s3cret@db/app", "postgres://ann:[masked]@db/app"),
        (f"Authorization: Bearer {BODY}", "Authorization: Bearer [masked]"),
        ("DB_PASSWORD=hunter2\nPORT=80", "DB_PASSWORD=[masked]\nPORT=80"),
        ('{"password": "two words", "a": 1}', '{"password": [masked], "a": 1}'),
        (f"AWS_SECRET_ACCESS_KEY={BODY}/x+", "AWS_SECRET_ACCESS_KEY=[masked]"),
        (f"export API_TOKEN={BODY}", "export API_TOKEN=[masked]"),
        ("my wifi password is swordfish.", "my wifi password is [masked]."),
        (
            "the password for the office router is Tr0ub4dor&3, ok?",
            "the password for the office router is [masked], ok?",
        ),
        ("log in with password hunter2", "log in with password [masked]"),
        ("mysql --password hunter2 app", "mysql --password [masked] app"),
        ("我的密码是abc123，别告诉别人", "我的密码是[masked]，别告诉别人"),
    ],
)
def test_keys_and_passwords_are_masked(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The secret is practice, and the key is to rest.",
        "my password is in the safe",
        "how do I reset my password to something new?",
        "write a password generator",
        "password = getpass()",
        "def login(password: str, token: Token): ...",
        "max_token = 4096",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "open http://localhost:8080/a@b and task-management-dashboard-2024",
        "我忘了密码怎么办",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text
