"""Defines the routes of the labelling page. Only that page uses them, so they may change."""

from fastapi import FastAPI, Request, Response

from vnner.labelling.session import ConflictError, Session
from vnner.server.hosting import JsonResponse, new_app


def labelling_app(session: Session) -> FastAPI:
    app = new_app("label.html")
    # FastAPI takes a method's lists from the body, and its other arguments from the address.
    for method, path, function in (
        ("GET", "status", session.status),
        ("GET", "history", session.history),
        ("GET", "next", session.next_record),
        ("GET", "records/{item_id}", session.record),
        ("PUT", "records/{item_id}", session.answer),
        ("DELETE", "records/{item_id}", session.retract),
        ("POST", "types", session.project.add_new_type),
    ):
        app.add_api_route(f"/api/{path}", function, methods=[method], response_model=None)

    @app.exception_handler(ConflictError)
    def refuse_conflict(request: Request, error: ConflictError) -> Response:
        return JsonResponse({"detail": str(error)}, 409)

    return app
