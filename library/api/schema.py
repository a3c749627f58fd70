"""What the OpenAPI file says of every endpoint alike."""

from typing import Any

_REFUSALS = {
    "400": "The request is wrong.",
    "401": "There is no valid token or session.",
    "403": "The account's role does not allow it.",
    "404": "There is no such thing, or no such page of results.",
    "406": "The reply cannot be given in a type that `Accept` names.",
    "409": "It conflicts with a change that somebody else made.",
    "413": "The request is past one of the library's limits.",
    "415": "The body is of a type that this endpoint does not take.",
    "503": "The disk is full, or the database or the files cannot be reached. Try again later.",
}


def add_refusals(result: dict[str, Any], **_context: Any) -> dict[str, Any]:
    """A hook of drf-spectacular. Every refusal has the shape of `refusals.Refusal`."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    result["components"]["responses"] = {
        f"Refused{code}": {"description": description, "content": content} for code, description in _REFUSALS.items()
    }
    for operations in result["paths"].values():
        for operation in operations.values():
            unlike = {"409", "415"} if "requestBody" not in operation else {"409"} & operation["responses"].keys()
            for code in _REFUSALS.keys() - unlike:
                operation["responses"][code] = {"$ref": f"#/components/responses/Refused{code}"}
            operation["responses"] = dict(sorted(operation["responses"].items()))
    return result
