import pytest

from news_agent.text.urls import find_urls


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("Scrape www.example.com.", ["www.example.com"]),
        ("Read http://127.0.1.2:8900/story/3, please", ["http://127.0.1.2:8900/story/3"]),
        ("(see example.com/news)", ["example.com/news"]),
        ("[it](https://a.example/Port_(city))", ["https://a.example/Port_(city)"]),
        ("总结https://a.example/x。谢谢", ["https://a.example/x"]),
        ('Who is <a href="https://a.example/x">the mayor</a>?', []),
        ("Mail desk@example.com on Node.js, notes.md, ASP.NET, the U.S. or 3.5", []),
    ],
)
def test_addresses_are_found_without_the_punctuation_around_them(text, urls):
    assert find_urls(text) == urls
