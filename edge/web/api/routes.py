"""What the API's routes share: how they are declared, and the types of their input."""

import typing
from collections.abc import Callable, Iterable
from datetime import date
from functools import wraps
from types import UnionType
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from flask import Response, g, request
from flask_openapi3.blueprint import APIBlueprint
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from edge.access.cards import parse_card
from edge.access.hours import parse_hours_or_none
from edge.admin.actors import Actor
from edge.errors import InputError, about
from edge.hardware.clock import parse_moment
from edge.store.names import MAX_NAME, clean_name
from edge.store.records.subjects import Scope
from edge.web.site import site

READING, PEOPLE, DOOR = (Scope.READ, Scope.PEOPLE), (Scope.PEOPLE,), (Scope.DOOR,)
ANY_SCOPE = tuple(Scope)
MAX_PAGE = 1000
View = Callable[..., Any]
Model = TypeVar("Model", bound=BaseModel)
routes = APIBlueprint("api", __name__)
scopes_of: dict[str, tuple[Scope, ...]] = {}  # by endpoint; a token needs one of them


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _drop_defaults(schema: dict[str, Any]) -> None:
    """Drops the defaults, or a generated client would send them and change what was left out."""
    for each in schema["properties"].values():
        each.pop("default", None)


class Body(Input):
    model_config = ConfigDict(strict=True, json_schema_extra=_drop_defaults)


class Fault(BaseModel):
    field: str | None
    cause: str


class Problem(BaseModel):
    error: str = Field(description="All of it, in words for a person.")
    faults: list[Fault]
    answers: dict[str, str] | None = Field(
        default=None, description="If the door asks who somebody is, what each answer would mean."
    )


class Created(NamedTuple, Generic[Model]):
    body: Model


def route(method: str, rule: str, scopes: tuple[Scope, ...]) -> Callable[[View], View]:
    """A view gives a model, a `Created`, or None. Its annotations make the OpenAPI document."""

    def declare(view: View) -> View:
        @wraps(view)
        def respond(**arguments: Any) -> Response:
            _refuse_keys({} if "query" in arguments else request.args)
            _refuse_keys({} if "body" in arguments else request.get_json())
            found = view(**arguments)
            status, body = (201, found.body) if isinstance(found, Created) else (200, found)
            if body is None:
                return Response(status=204)
            text = body.model_dump_json(by_alias=True)
            return Response(text, status, mimetype="application/json")

        scopes_of[f"{routes.name}.{view.__name__}"] = scopes
        return getattr(routes, method.lower())(
            rule,
            operation_id=view.__name__,
            security=[{"token": [scope]} for scope in scopes],
            responses=_responses(view),
        )(respond)

    return declare


def _refuse_keys(keys: Iterable[str]) -> None:
    """A call that ignored a key would do something else than was meant, like open another door."""
    for key in keys:
        with about(key):
            raise InputError("this call takes no such key")


def _responses(view: View) -> dict[int | str, Any]:
    returned = typing.get_type_hints(view)["return"]
    responses: dict[int | str, Any] = {"default": Problem, 422: Problem}
    is_union = typing.get_origin(returned) in (typing.Union, UnionType)
    for kind in typing.get_args(returned) if is_union else [returned]:
        if typing.get_origin(kind) is Created:
            responses[201] = typing.get_args(kind)[0]
        else:
            responses |= {204: None} if kind is type(None) else {200: kind}
    return responses


def caller() -> Actor:
    return g.actor


def checked(read: Callable[[str], Any]) -> AfterValidator:
    """Turns one of our parsers into a validator."""

    def validate(text: str) -> Any:
        try:
            return read(text)
        except InputError as error:
            raise ValueError(str(error)) from None

    return AfterValidator(validate)


def with_slashes(part: str) -> str:
    """The server decodes all of a path but for the slashes within its parts."""
    return part.replace("%2F", "/")


def _hours(text: str) -> str:
    parse_hours_or_none(text)
    return text


def _local(text: str) -> str:
    """Gives a day as it is, and a time in the door's zone and to the minute."""
    try:
        return str(date.fromisoformat(text))
    except ValueError:
        return f"{parse_moment(text, site().config.clock.zone):%Y-%m-%d %H:%M}"


Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME), checked(clean_name)]
Card = Annotated[str, Field(description="Such as 8061234 or 123:306."), checked(parse_card)]
HoursText = Annotated[str, Field(examples=["Mon-Fri 08:00-18:00"]), checked(_hours)]
DayOrTime = Annotated[
    str,
    Field(pattern="^[0-9]{4}-[0-9]{2}-[0-9]{2}", examples=["2099-03-31", "2099-03-31T18:00"]),
    checked(_local),
]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE)]
