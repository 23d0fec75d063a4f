"""`foveagate explain`."""

from argparse import Namespace

from edge.admin import explanations
from edge.admin.setups import recogniser_of
from edge.cli.context import config_of, require_outside, store_of
from edge.cli.output import say
from edge.errors import UsageError
from edge.files import replacing
from edge.recognition.cache import GalleryCache
from edge.vision.photos import read_photo


def explain(arguments: Namespace) -> int:
    require_outside(output := arguments.output, arguments)
    if output.suffix.lower() != ".png" or output.resolve() == arguments.photo.resolve():
        raise UsageError("the output must be a .png file other than the photo")
    picture, security = read_photo(arguments.photo), config_of(arguments).door.security
    with store_of(arguments, create=False) as store:
        found = explanations.explain(picture, GalleryCache(store, recogniser_of(store)), security)
    with replacing(arguments.output) as file:
        file.write(found.png)
    say(f"{arguments.output}: {found.verdict}")
    return 0
