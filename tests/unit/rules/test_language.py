import pytest

from copydesk.rules.language import other_language

ENGLISH = "The plan includes ten seats and support by email."


@pytest.mark.parametrize(
    ("text", "wanted", "found"),
    [
        (ENGLISH, "de", "English"),
        (ENGLISH, "he", "English"),
        (ENGLISH, "en-GB", None),
        (ENGLISH, "tlh", None),
        ("Der Tarif umfasst zehn Plätze\nund Hilfe per E-Mail.", "en", "German"),
        ("このプランには十人分の席とメールでのサポートが含まれます。", "en", "Japanese"),
        ("Abonnementet omfatter ti plasser og hjelp på e-post.", "nb", None),
        ("Kafka, RabbitMQ, NATS JetStream, Redpanda", "de", None),
        ("Tarn storage costs $0.25 per GB.", "en", None),
        ("Vespa Pro costs $20 per user.", "en", None),
        ("It costs $4.", "de", None),
    ],
)
def test_only_a_text_that_is_surely_in_another_language_is_named(text, wanted, found):
    assert other_language(text, wanted) == found
