"""The OpenAPI document."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, Schema, SecurityScheme
from litestar.params import KwargDefinition
from litestar.plugins import OpenAPISchemaPlugin
from litestar.typing import FieldDefinition
from msgspec import Struct

from ops.api.calls import Call

_CONFIG = OpenAPIConfig(
    title="pin-chessboard",
    version="1",
    use_handler_docstrings=True,
    operation_id_creator=lambda handler, *_: handler.handler_name,
    components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
)


class _ShortNames(OpenAPISchemaPlugin):
    """`Page_ObjectView_`. Litestar's own name has the module, and so changes when a class moves."""

    def is_plugin_supported_field(self, field_definition: FieldDefinition) -> bool:
        field = field_definition
        is_generic_struct = field.is_subclass_of(Struct) and bool(field.args) and not field.is_union
        return is_generic_struct and not getattr(field.kwarg_definition, "schema_component_key", "")

    def to_openapi_schema(self, field_definition: FieldDefinition, schema_creator: Any) -> Any:
        names = (each.__name__ for each in (field_definition.origin, *field_definition.args))
        named = KwargDefinition(schema_component_key="_".join(names) + "_")
        return schema_creator.for_field_definition(
            replace(field_definition, kwarg_definition=named)
        )


class _OverlappingUnions(OpenAPISchemaPlugin):
    """A value may fit two members of a union: every full board is an investor's board too."""

    def is_plugin_supported_field(self, field_definition: FieldDefinition) -> bool:
        members = field_definition.inner_types
        return field_definition.is_union and all(each.is_subclass_of(Struct) for each in members)

    def to_openapi_schema(self, field_definition: FieldDefinition, schema_creator: Any) -> Schema:
        members = field_definition.inner_types
        return Schema(any_of=[schema_creator.for_field_definition(each) for each in members])


def document_of(routes: Sequence[HTTPRouteHandler]) -> object:
    """From an application that is never served, as Litestar would add pages of its own to it."""
    app = Litestar(
        routes,
        request_class=Call,
        openapi_config=_CONFIG,
        plugins=[_ShortNames(), _OverlappingUnions()],
        logging_config=None,
    )
    return app.openapi_schema.to_schema()
