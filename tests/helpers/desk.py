"""Writing a story into the folder where the `shell` fixture runs."""

from pathlib import Path


def story(text, hooks=None):
    """Write story.yaml, and its hooks if it has any."""
    if hooks:
        text += "\nhooks: code_of_story.py\n"
        preamble = "from evenfall import *\nhooks = Hooks()\n"
        Path("code_of_story.py").write_text(preamble + hooks, "utf-8")
    Path("story.yaml").write_text(text, "utf-8")
    return "story.yaml"
