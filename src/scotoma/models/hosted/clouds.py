"""Azure OpenAI, Vertex AI and Bedrock: the same protocols, through the SDKs' clients for each cloud.

The cloud's own credentials go only to the cloud's own address. Any other gets the key that `api_key_env`
names.
"""

import os
from dataclasses import replace
from typing import Any

import httpx2

from scotoma.core.errors import InputError, ModelError
from scotoma.core.extras import need
from scotoma.models.hosted.anthropic_api import Anthropic
from scotoma.models.hosted.google_api import Google, split_url
from scotoma.models.hosted.image_tokens import Sight, anthropic_sight
from scotoma.models.hosted.openai_api import OpenAI
from scotoma.models.hosted.provider import Json, Provider
from scotoma.models.hosted.settings import NO_KEY, Home, Settings


class Azure(OpenAI):
    """A deployment's name is the user's own and may be given to another model, so it counts as a server."""

    home = Home(
        "", "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",), "OPENAI_CUSTOM_HEADERS", (".azure.com",)
    )

    @classmethod
    def serves(cls, settings: Settings) -> bool:
        return True

    def connect(self, key: str, http: httpx2.Client) -> Any:
        import openai

        endpoint = self.settings.endpoint
        return openai.AzureOpenAI(
            api_key=key,
            azure_endpoint=endpoint.url.partition("/openai")[0]
            if "/openai/" in f"{endpoint.url}/"
            else endpoint.url,
            api_version=os.environ.get("OPENAI_API_VERSION") or "2025-04-01-preview",
            default_headers=dict.fromkeys(endpoint.withheld, openai.omit) | dict(endpoint.headers),
            **_once_through(http),
        )

    def send(self, client: Any, body: Json) -> Any:
        """As `body`, from which the client reads the deployment."""
        route = "/chat/completions" if "messages" in body else "/responses"
        return client.post(route, body=body, cast_to=httpx2.Response).json()


class _OnVertex(Provider):
    @classmethod
    def own_home(cls) -> Home:
        location = _location()
        hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
        return Home(
            f"https://{hosts.get(location, f'{location}-aiplatform')}.googleapis.com", "VERTEX_BASE_URL", ()
        )

    def _token(self, key: str) -> str | None:
        """None leaves it to the application default credentials."""
        return key if key != NO_KEY or self.settings.endpoint.custom else None


class VertexGemini(_OnVertex, Google):
    def connect(self, key: str, http: httpx2.Client) -> Any:
        genai, endpoint = need("google.genai", "google"), self.settings.endpoint
        from google.oauth2.credentials import Credentials

        url, version = split_url(endpoint.url)
        options = {"base_url": url, "api_version": version or "v1", "headers": dict(endpoint.headers)}
        return genai.Client(
            vertexai=True,
            project=_project(),
            location=_location(),
            credentials=(token := self._token(key)) and Credentials(token),
            http_options=options | {"httpx_client": http},
        )


class _CloudClaude(Anthropic):
    def sight(self) -> Sight:
        return anthropic_sight(self.settings.name.rpartition("anthropic.")[2].replace("@", "-"))

    def send(self, client: Any, body: Json) -> Any:
        """As `body`, from which the client moves the model into the path."""
        return client.post("/v1/messages", body=dict(body), cast_to=httpx2.Response).json()

    def _shared(self, http: httpx2.Client) -> dict[str, Any]:
        endpoint, omit = self.settings.endpoint, need("anthropic", "anthropic").omit
        return {
            "default_headers": dict.fromkeys(endpoint.withheld, omit) | dict(endpoint.headers),
            **_once_through(http),
        }


class VertexClaude(_OnVertex, _CloudClaude):
    @classmethod
    def own_home(cls) -> Home:
        return replace(super().own_home(), headers_variable=Anthropic.home.headers_variable)

    def connect(self, key: str, http: httpx2.Client) -> Any:
        return need("anthropic", "anthropic").AnthropicVertex(
            region=_location(),
            project_id=_project(),
            access_token=self._token(key),
            base_url=self.settings.endpoint.url.removesuffix("/v1") + "/v1",
            **self._shared(http),
        )


class Bedrock(_CloudClaude):
    @classmethod
    def own_home(cls) -> Home:
        url = f"https://bedrock-runtime.{_region()}.amazonaws.com"
        return Home(url, "ANTHROPIC_BEDROCK_BASE_URL", (), Anthropic.home.headers_variable)

    def connect(self, key: str, http: httpx2.Client) -> Any:
        endpoint = self.settings.endpoint
        return need("anthropic", "anthropic").AnthropicBedrock(
            aws_region=_region(),
            api_key=key if key != NO_KEY or endpoint.custom else None,
            base_url=endpoint.url,
            **self._shared(http),
        )


def _once_through(http: httpx2.Client) -> dict[str, Any]:
    return {"max_retries": 0, "timeout": http.timeout, "http_client": http}


def _project() -> str:
    if not (project := os.environ.get("GOOGLE_CLOUD_PROJECT")):
        raise ModelError("Vertex AI needs your project's id; set GOOGLE_CLOUD_PROJECT")
    return project


def _location() -> str:
    return _part_of_host(os.environ.get("GOOGLE_CLOUD_LOCATION") or "global")


def _region() -> str:
    return _part_of_host(os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1")


def _part_of_host(region: str) -> str:
    if not region.replace("-", "").isalnum():
        raise InputError(f'"{region}" is not the name of a region')
    return region
