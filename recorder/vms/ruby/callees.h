/* Causes that the viewer finds by itself, from the methods in samples. */
#ifndef RUBY_CALLEES_H
#define RUBY_CALLEES_H

void callees_define(void);

#endif
