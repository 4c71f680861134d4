/* Weighs the evidence of all studies, and reports the clear cases as causes. */
#ifndef CPYTHON_STUDIES_VERDICTS_H
#define CPYTHON_STUDIES_VERDICTS_H

/* It may be called again as evidence grows, but a report cannot be taken back. It touches no Python
 * object. */
void verdicts_report(void);

#endif
