"""Models behind a provider's protocol, whether the provider hosts them or the user serves them."""

from scotoma.core.model import Model
from scotoma.models.options import Options


def open_openai(spec: str, options: Options) -> Model:
    from scotoma.models.hosted.adapter import BatchingModel
    from scotoma.models.hosted.openai_api import OpenAI
    from scotoma.models.hosted.openai_images import OpenAIImages

    return BatchingModel(spec, options, OpenAI, OpenAIImages)


def open_anthropic(spec: str, options: Options) -> Model:
    from scotoma.models.hosted.adapter import BatchingModel
    from scotoma.models.hosted.anthropic_api import Anthropic

    return BatchingModel(spec, options, Anthropic)


def open_google(spec: str, options: Options) -> Model:
    from scotoma.models.hosted.adapter import HostedModel
    from scotoma.models.hosted.google_api import Google
    from scotoma.models.hosted.google_images import GeminiImages, Imagen

    return HostedModel(spec, options, Google, Imagen, GeminiImages)


def open_stability(spec: str, options: Options) -> Model:
    from scotoma.models.hosted.adapter import HostedModel
    from scotoma.models.hosted.stability_api import Stability

    return HostedModel(spec, options, Stability)


def open_cloud(spec: str, options: Options) -> Model:
    from scotoma.models.hosted.adapter import HostedModel
    from scotoma.models.hosted.clouds import Azure, Bedrock, VertexClaude, VertexGemini

    cloud, _, name = spec.partition(":")
    on_vertex = VertexClaude if name.strip().startswith("claude") else VertexGemini
    return HostedModel(spec, options, {"azure": Azure, "vertex": on_vertex, "bedrock": Bedrock}[cloud])
