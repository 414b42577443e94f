"""The real oauth2-proxy with the stack's configuration, and a mock OpenID provider."""

from urllib.parse import parse_qs, urlsplit

import httpx

from tests.support.gateway import ROOT, TOOLS
from tests.support.processes import Process, command, free_port

CLIENT = "news-agent"


class Provider(Process):
    """Signs in whoever is named in its form's `sub`."""

    def __init__(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._http = httpx.Client(base_url=self.url, trust_env=False)
        super().__init__([command("oidc-provider-mock"), "--port", str(port)], {})

    def ready(self):
        return self.wait_for_url(f"{self.url}/jwks")

    def add_user(self, email, **claims):
        """Return the user's `sub`, which differs from the address as at real providers."""
        sub = f"id-of-{email.partition('@')[0]}"
        self._http.put(f"/users/{sub}", json={"email": email, **claims}).raise_for_status()
        return sub

    def authorize(self, url, sub):
        """Fill in the form at `url`, and return where the browser is sent next."""
        return self._http.post(url, data={"sub": sub}).headers["location"]

    def token(self, sub, client=CLIENT):
        """Return a JWT, as a program gets one."""
        flow = {"client_id": client, "redirect_uri": "http://127.0.0.1/back"}
        query = flow | {"response_type": "code", "scope": "openid email"}
        back = self.authorize(httpx.URL(f"{self.url}/oauth2/authorize", params=query), sub)
        [code] = parse_qs(urlsplit(back).query)["code"]
        form = flow | {"grant_type": "authorization_code", "code": code, "client_secret": "any"}
        return self._http.post("/oauth2/token", data=form).json()["id_token"]

    def __exit__(self, *details):
        self._http.close()
        super().__exit__(*details)


class SignIn(Process):
    """Lets in the people of example.org. `address` is the gateway's NEWS_GATEWAY_SIGN_IN."""

    def __init__(self, provider, public_url):
        self.address = f"127.0.0.1:{free_port()}"
        settings = {
            "OAUTH2_PROXY_HTTP_ADDRESS": self.address,
            "OAUTH2_PROXY_REDIRECT_URL": f"{public_url}/oauth2/callback",
            "OAUTH2_PROXY_OIDC_ISSUER_URL": provider.url,
            "OAUTH2_PROXY_CLIENT_ID": CLIENT,
            "OAUTH2_PROXY_CLIENT_SECRET": "any",
            "OAUTH2_PROXY_COOKIE_SECRET": "0123456789abcdef" * 2,
            "OAUTH2_PROXY_EMAIL_DOMAINS": "example.org",
        }
        config = ROOT / "deploy" / "sign-in" / "oauth2-proxy.cfg"
        super().__init__([TOOLS / "bin" / "oauth2-proxy", "--config", config], settings)

    def ready(self):
        return self.wait_for_url(f"http://{self.address}/ping")
