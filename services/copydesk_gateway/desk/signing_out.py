"""Leaving the desk."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from copydesk_gateway.desk.rendering import page

router = APIRouter()


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    response = RedirectResponse("/signed-out", 303)
    response.delete_cookie(request.app.state.people.cookie)
    return response


@router.get("/signed-out")
async def signed_out(request: Request) -> Response:
    return page(request, "sign_in", detail="You are signed out.", back="/", query=())
