import numpy as np

from chatapp.llm import embedding
from tests.needs import need


def test_vectors_come_in_the_order_of_their_texts():
    embedder = embedding.embedder()
    need(embedder, embedding.problem())
    texts = ["The kitten sleeps on the sofa all day.", "Tax law", "A cat naps.", "x " * 99_999]
    vectors = embedder.embed(texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.3
    assert embedding.if_loaded() is embedder


def test_a_model_that_cannot_be_had_is_reported_and_tried_again_later(settings, tmp_path, caplog):
    settings.EMBEDDING_MODEL = str(tmp_path)
    assert embedding.embedder() is embedding.embedder() is None
    assert str(tmp_path) in embedding.problem()
    assert len(caplog.records) == 1
    embedding._slot().retry_at = 0
    embedding.embedder()
    assert len(caplog.records) == 2


def test_an_empty_setting_means_no_embedder(settings):
    settings.EMBEDDING_MODEL = ""
    assert embedding.embedder() is None
    assert "TIDYCHAT_EMBEDDING_MODEL" in embedding.problem()
