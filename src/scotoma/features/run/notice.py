"""What a long or paid run is about to cost, and the flag that would shorten it most."""

from dataclasses import replace

from scotoma.core.text import duration, plural
from scotoma.engine.dry_run import preview
from scotoma.engine.job import Job
from scotoma.inference.progress import Progress
from scotoma.models import HOSTED
from scotoma.render.wording import money

_LONG = 300  # requests
_SAMPLE = 10  # items, whose cost the others are taken to share
_MANY_ITEMS = 100
_MANY_TOKENS = 500  # of one request: an image in many tiles


def cost_notice(job: Job, progress: Progress) -> str | None:
    """Said before the first request, and again with the time once the pace is known."""
    is_hosted = job.model.spec.partition(":")[0] in HOSTED
    if progress.planned < _LONG and not (job.prices or is_hosted):
        return None
    if progress.seconds_left is not None:
        return (
            f"At this pace it takes {'at most ' * job.adaptive}about {duration(progress.seconds_left)} more."
        )
    sample = preview(replace(job, data=replace(job.data, sample=job.data.sample[:_SAMPLE]))).usage
    text = f"This run makes {'at most' if job.adaptive else 'about'} {plural(progress.planned, 'request')}"
    if job.prices:
        low, high = (money(each * progress.planned / sample.trials) for each in sample.cost(job.prices))
        text += f", which cost about {low} to {high}"
    elif is_hosted:
        text += " (-M input_price and -M output_price would give their cost)"
    if progress.planned < _LONG or job.command is None:  # the flags are those of `scotoma run`
        return f"{text}."
    if "weights" in job.identity.facts and sample.input_tokens > _MANY_TOKENS * sample.requests:
        return f"{text}. If the model splits images into tiles, -M tiles=1 would shorten it most."
    if job.adaptive or job.batch:
        return f"{text}."
    flag = "--adaptive" if len(job.data.sample) >= _MANY_ITEMS and job.plan.probes else "--limit"
    return f"{text}. {flag} would shorten it most."
