"""A page as a PDF. Nothing outside the page is read."""

import logging
import re
from logging.handlers import BufferingHandler

from butfor.errors import ButforError


def printed(page: str) -> bytes:
    try:
        import weasyprint  # type: ignore[import-untyped]
    except ImportError as error:
        raise ButforError("A PDF needs WeasyPrint: pip install 'butfor[pdf]'") from error
    except OSError as error:
        raise ButforError(
            "WeasyPrint cannot find the Pango library. On Debian or Ubuntu, install "
            "libpango-1.0-0, libpangoft2-1.0-0 and libharfbuzz-subset0; on macOS, pango."
        ) from error
    inside = weasyprint.URLFetcher(allowed_protocols=["data"])
    # It logs each rule that is meant for screens, and each character that no font has.
    logger, heard = logging.getLogger("weasyprint"), BufferingHandler(capacity=1_000_000)
    logger.handlers, logger.propagate = [heard], False
    # On paper, a link to the other page leads nowhere.
    page = re.sub(r' href="(report|annex)\.html[^"]*"', "", page)
    pdf: bytes = weasyprint.HTML(string=page, url_fetcher=inside).write_pdf()
    said = (record.getMessage() for record in heard.buffer)
    if lacking := dict.fromkeys(each.split('"')[1] for each in said if each.startswith(".notdef")):
        raise ButforError(
            f"No font on this machine has {' '.join(list(lacking)[:10])}, so the PDF would show "
            "empty boxes.\nInstall one that does, such as Noto (Debian's fonts-noto)."
        )
    return pdf
