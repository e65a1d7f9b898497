"""What the web page needs beyond the rest of the API."""

from fastapi import APIRouter

router = APIRouter()
