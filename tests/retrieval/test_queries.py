from news_agent.retrieval.queries import clean_queries


def test_a_models_queries_are_tidied_and_not_repeated():
    given = ['1. "port strike" site:a.example', "strikes port", "", "https://b.example", "old one"]
    given += ["**ferry**\x00 fares\n", "cranes", "tugs"]
    cleaned = clean_queries(given, already=["old one"])
    assert cleaned == ["port strike", "ferry fares", "cranes"]
