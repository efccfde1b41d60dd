"""OpenVINO as a backend, and its Paddle front end as a converter."""
