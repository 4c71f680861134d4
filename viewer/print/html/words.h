/* What the page calls the columns and figures, for a reader who does not have the manual. */
#ifndef VIEWER_PRINT_HTML_WORDS_H
#define VIEWER_PRINT_HTML_WORDS_H

/* As "Own share, old" for self_share_old. The caller frees it. */
char *heading_of(const char *column);

/* NULL if the heading says enough. */
const char *meaning_of(const char *column);

#endif
