"""The web page and the API reference. These need no key."""

from fastapi import APIRouter

router = APIRouter()
