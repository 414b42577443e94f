import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_common.domains import (
    canonical_url,
    host_of,
    is_loopback,
    matches,
    registrable_domain,
    require_site,
    url_key,
)


@pytest.mark.parametrize(
    ("url", "domain", "expected"),
    [
        ("https://www.bbc.com/news", "bbc.com", True),
        ("https://bbc.com/news", "https://BBC.com/", True),
        ("https://news.bbc.com./a", "www.bbc.com", True),
        ("https://news.bbc.com/a", "*.bbc.com", True),
        ("https://notbbc.com/", "bbc.com", False),
        ("https://bbc.com.other.example/", "bbc.com", False),
        ("https://bbc.com@other.example/bbc.com", "bbc.com", False),
        ("https://bbc.com/", "", False),
        ("https://xn--mnchen-3ya.example/", "München.example", True),
        ("http://127.0.1.2:8900/story", "127.0.1.2", True),
        ("http://127.0.1.2/story", "1.2", False),
        ("http://[::1]:80/", "::1", True),
    ],
)
def test_a_domain_matches_itself_and_its_subdomains_only(url, domain, expected):
    assert matches(url, [domain]) is expected


@pytest.mark.parametrize(
    ("url", "domain"),
    [
        ("https://news.bbc.co.uk/a", "bbc.co.uk"),
        ("one.github.io", "one.github.io"),
        ("http://127.0.1.2:80/", "127.0.1.2"),
        ("https://www.harbour.example/", "harbour.example"),
    ],
)
def test_the_registrable_domain_follows_the_public_suffix_list(url, domain):
    assert registrable_domain(url) == domain


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        ("HTTPS://A.example:443/X?utm_source=a&id=7&fbclid=b#top", "https://a.example/X?id=7"),
        ("https://a-example.cdn.ampproject.org/c/s/a.example/x?amp=1", "https://a.example/x"),
        ("https://www.google.com/amp/s/a.example/x", "https://a.example/x"),
        ("https://a.example?q=a%20b&page=2", "https://a.example/?q=a%20b&page=2"),
    ],
)
def test_a_canonical_url_loses_only_what_does_not_choose_the_page(url, canonical):
    assert canonical_url(url) == canonical


def test_the_addresses_of_one_story_share_a_key():
    same = ["http://www.a.example/x/", "https://amp.a.example/x/amp", "https://m.a.example/x.amp"]
    assert {url_key(url) for url in same} == {url_key("https://a.example/x")}
    assert url_key("https://a.example/x?id=1") != url_key("https://a.example/x?id=2")
    assert url_key("https://a.example/ampere") != url_key("https://a.example/ere")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(alphabet="aé.:/[]@?#%&=1 \u2100", max_size=20))
def test_no_malformed_url_raises(tail):
    for url in (tail, "http://" + tail):
        assert host_of(url).isascii()
        assert isinstance(url_key(url) + registrable_domain(url), str)


@pytest.mark.parametrize(
    "entry",
    [
        " BBC.com ",
        "https://bbc.com/news",
        "*.bbc.com",
        ".gov",
        "München.example",
        "::1",
        "localhost",
    ],
)
def test_a_site_may_be_named_in_any_usual_way(entry):
    assert require_site(entry) == entry


@pytest.mark.parametrize(
    "entry",
    ["BBC News", "Reuters", "a.com,b.com", "a.com/;b.com", "site:a.com", "-a.com", "a..com", "*"],
)
def test_an_entry_that_could_match_no_site_is_refused(entry):
    with pytest.raises(ValueError, match="is not one domain"):
        require_site(entry)


def test_only_this_machines_own_names_are_loopback():
    assert all(map(is_loopback, ["localhost", "LocalHost", "127.0.1.2", "::1"]))
    assert not any(map(is_loopback, ["", "0.0.0.0", "localhost.example", "127.0.0.1.example"]))
