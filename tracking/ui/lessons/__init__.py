"""The Lessons page. The lesson, the place in it and the state of its toy or exercise live in the link."""
