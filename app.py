"""TrackLens in the browser. Start it with `tracklens`, or with `streamlit run app.py`."""

import streamlit as st

from tracking.ui import server, shell

PAGES = {
    "track": "play_circle",
    "sequences": "video_library",
    "inspect": "troubleshoot",
    "drift": "trending_down",
    "compare": "compare",
    "sweep": "tune",
    "lessons": "school",
}


def main() -> None:
    pages = {
        name: st.Page(f"pages/{name}.py", title=name.capitalize(), icon=f":material/{icon}:", default=name == "track")
        for name, icon in PAGES.items()
    }
    shell.show(pages | {"manual": st.Page("pages/manual.py", title="Manual", visibility="hidden")})


# Given a script in place of a function, Streamlit would skip this file when the first visit is a deep link.
app = st.App(main, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)

if __name__ == "__main__":
    main()
