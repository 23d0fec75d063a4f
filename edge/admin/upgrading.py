"""An upgrade rebuilds everyone on a copy of the store, while the old version keeps the door."""

from edge.store.store import Store
from edge.store.templates import Templates, templates_of


def adopt_templates(store: Store, copy: Store) -> None:
    """Takes the copy's templates, but for people whose faces have changed since it was made."""
    own, copied = store.faces.all_digests(), copy.faces.all_digests()
    with store.transaction():
        for token in (token for token, faces in own.items() if faces == copied.get(token)):
            for fingerprint, (template, index_vector) in templates_of(copy, token).items():
                Templates(store, fingerprint).put(token, template, index_vector)
