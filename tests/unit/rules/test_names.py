import pytest

from copydesk.rules import new_names

KNOWN = "Norvane and RabbitMQ run in Europe on Amazon Web Services. NATS has quorum queues."


@pytest.mark.parametrize(
    ("claim", "name", "language"),
    [
        ("Norvane is cheaper than Apache Pulsar.", "Apache Pulsar", "en"),
        ("ZeroMQ would suit better.", "ZeroMQ", "en"),
        ("Unlike Quillon, it runs anywhere.", "Quillon", "en"),
        ("It needs S3.", "S3", "en"),
        ("Norvane ist günstiger als ActiveMQ.", "ActiveMQ", "de"),
        ("Norvane est moins cher que Quillon.", "Quillon", "fr"),
    ],
)
def test_a_name_that_the_facts_lack_is_flagged(claim, name, language):
    [breach] = new_names(claim, KNOWN, language=language)
    assert breach.rule == "name"
    assert f"“{name}”" in breach.message


@pytest.mark.parametrize(
    ("claim", "language"),
    [
        ("Overall, Norvane's design wins. Smaller teams may differ: Simplicity matters.", "en"),
        ("Choosing the Right Broker for Small Teams", "en"),
        ("Recommendation: Norvane for Most Teams.", "en"),
        ("European teams on AWS should pick Rabbitmq or Nats, whose APIs need few GB.", "en"),
        ("It favours European teams with Quorum Queues from March.", "en"),
        ("Für kleine Teams ist Norvane die bessere Wahl.", "de"),
    ],
)
def test_ordinary_capitals_and_known_names_pass(claim, language):
    assert new_names(claim, KNOWN, language=language) == []
