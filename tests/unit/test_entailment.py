from importlib.util import find_spec

import pytest

from copydesk_checker.entailment import DEFAULT_NLI_MODEL, EntailmentModel, NliUnavailable, entailment
from copydesk_checker.without_judge import PASS_ABOVE

HAS_EXTRA = bool(find_spec("torch") and find_spec("transformers"))
needs_extra = pytest.mark.skipif(not HAS_EXTRA, reason="needs the nli extra")


def save_tiny_model(folder, labels=("ENTAILMENT", "NEUTRAL"), tokenizer=True):
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "it", "rains", *"abcdefghijklmnop"]
    config = transformers.DebertaV2Config(
        vocab_size=len(words),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        initializer_range=0.5,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        id2label=dict(enumerate(labels)),
    )
    transformers.set_seed(0)
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    if tokenizer:
        transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    return str(folder)


@pytest.mark.skipif(HAS_EXTRA, reason="needs the base install")
def test_without_the_extra_the_error_says_how_to_install_it():
    with pytest.raises(NliUnavailable, match=r"pip install '\.\[nli\]'"):
        EntailmentModel(DEFAULT_NLI_MODEL)


@needs_extra
def test_text_that_is_longer_than_the_model_can_read_entails_nothing(tmp_path):
    name = save_tiny_model(tmp_path)
    assert entailment(name, "It rains. " * 900, "It rains.") == 0 < entailment(name, "It rains.", "It rains.")


@needs_extra
def test_an_answer_does_not_depend_on_what_was_asked_before(tmp_path):
    name = save_tiny_model(tmp_path)
    premises = ["it rains " * 200, "rains rains it " * 150, "it"]
    shared = EntailmentModel(name)
    fresh = [EntailmentModel(name).probability(each, "it rains") for each in premises]
    assert [shared.probability(each, "it rains") for each in premises] == fresh
    assert len(set(fresh)) == len(premises)


@needs_extra
def test_a_classifier_of_another_kind_is_refused(tmp_path):
    with pytest.raises(NliUnavailable, match="no label called entailment"):
        EntailmentModel(save_tiny_model(tmp_path, labels=("POSITIVE", "NEGATIVE")))


@needs_extra
def test_a_model_without_its_tokenizer_is_refused(tmp_path):
    with pytest.raises(NliUnavailable, match="tokenizer"):
        EntailmentModel(save_tiny_model(tmp_path, tokenizer=False))


@needs_extra
def test_a_half_downloaded_model_is_refused(tmp_path):
    name = save_tiny_model(tmp_path)
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:500])
    with pytest.raises(NliUnavailable, match="Cannot use the entailment model"):
        EntailmentModel(name)


@needs_extra
@pytest.mark.parametrize("inside", ["", "absent"])
def test_a_folder_without_a_model_is_named(tmp_path, inside):
    with pytest.raises(NliUnavailable, match=tmp_path.name):
        EntailmentModel(str(tmp_path / inside))


@needs_extra
def test_the_default_model_sees_meaning_that_overlap_cannot():
    source = "The March update made the Quillon importer faster. Customers can leave at any time."

    def passes(claim):
        return entailment(DEFAULT_NLI_MODEL, source, claim) > PASS_ABOVE

    assert passes("The March update sped up the Quillon importer.")
    assert not passes("The March update made the Quillon importer slower.")
    assert not passes("The March update did not make the Quillon importer faster.")
