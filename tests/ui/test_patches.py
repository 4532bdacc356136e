from atc_core.ui.editor.patches import patch


def test_a_patch_holds_only_what_changed():
    def data(*labels, document=1, queue=()):
        return {
            "queue": queue,
            "document": {"id": document, "text": "long", "components": [{"label": x} for x in labels]},
        }

    assert patch(data("a", "b"), data("a", "b")) == {}
    assert patch(data("a", "b"), data("a", "c", queue=[1])) == {
        "queue": [1],
        "document": {},
        "components": {1: {"label": "c"}},
    }
    assert patch(data("a", "b"), data("b")) == {"document": {"components": [{"label": "b"}]}}
    assert patch(data("a"), data("a", document=2)) == {"document": data("a", document=2)["document"]}
