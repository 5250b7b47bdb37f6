import pytest
from click.testing import CliRunner

from forepeak_export.cli import MODELS, train


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("out", "message"), [("data.csv", "is no model"), ("data.csv/new.onnx", "cannot write")])
def test_an_output_that_would_lose_the_work_or_the_data_is_refused_before_training(tmp_path, model, out, message):
    (data := tmp_path / "data.csv").write_text("precious")
    result = CliRunner().invoke(train, [model, str(data), "--out", str(tmp_path / out)])
    assert message in str(result.exception)
    assert data.read_text() == "precious"
