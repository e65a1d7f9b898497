from tests.service.fixtures import any_api, api, bucket, clip, cluster, gate, open_api, postgres  # noqa: F401
