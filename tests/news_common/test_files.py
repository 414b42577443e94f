import pytest

from news_common.files import ConfigError, read_text


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("utf-8", "§±×÷ x$9!@#^&*~{}"),
        ("utf-16-be", "Докеры прекратили работу."),
        ("cp1252", "Les dockers ont cessé le travail à Sète, dit Müller."),
        ("cp1250", "Dokerzy przerwali pracę w poniedziałek. Związek żąda podwyżki."),
        ("cp1251", "Докеры порта прекратили работу в понедельник."),
        ("cp932", "港湾労働者は月曜日に仕事を止めた。"),
    ],
)
def test_a_file_is_read_as_it_was_saved(tmp_path, encoding, line):
    (path := tmp_path / "list.csv").write_bytes(f"title,text\r\n{line}\r\n".encode(encoding))
    assert read_text(path) == f"title,text\n{line}\n"


def test_a_doubtful_encoding_is_refused_and_not_guessed(tmp_path):
    (path := tmp_path / ".env").write_bytes("K=£5\n".encode("cp1252"))
    with pytest.raises(ConfigError, match="Cannot tell the encoding"):
        read_text(path)
