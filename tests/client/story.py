"""One story on the scripted web, for the tests of the client and the terminal."""

from tests.support.web import Article

QUESTION = "Why did Port Veldra close?"
FACT = "Port Veldra closed on Monday after a storm damaged two cranes"
ARTICLE = Article(
    "Port Veldra closes after storm",
    f"{FACT} at the container terminal.\n"
    "The port authority said that 14 ships were waiting outside the harbour of Veldra.\n"
    "Repairs at Port Veldra are expected to take 12 days, and grain exports have been halted.\n"
    "Hauliers have been told to stay away from the port until further notice.",
)
