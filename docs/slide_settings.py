"""For `jupyter nbconvert --to slides --config docs/slide_settings.py NOTEBOOK`."""

c = get_config()  # noqa: F821

# Wide enough for the longest lines of code.
c.SlidesExporter.reveal_width = "1440"
c.SlidesExporter.reveal_height = "810"

# Without these, nbconvert loses the diagrams, and takes "files/" off the address of every other picture.
c.ExtractAttachmentsPreprocessor.enabled = True
c.SlidesExporter.filters = {"strip_files_prefix": lambda html: html}


# Tall slides scroll, and photographs fit. After a full screen, Space goes on, and does not press its button again.
EXTRAS = """

<style>
.reveal section section { max-height: 810px; overflow: hidden auto; }
.reveal .jp-MarkdownOutput img { max-height: 420px; object-fit: contain; }
</style>
<script>
addEventListener("fullscreenchange", () => document.fullscreenElement || document.activeElement.blur());
</script>"""


def add_extras(notebook, resources):
    notebook.cells[0].source += EXTRAS
    return notebook, resources


c.SlidesExporter.preprocessors = [add_extras]
