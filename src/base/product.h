#ifndef STEWARD_BASE_PRODUCT_H
#define STEWARD_BASE_PRODUCT_H

// What this exe calls itself in messages: Steward, or a program built on the worker library.

typedef struct {
    const char *command; // as it is typed; also the name of its default instance
    const char *title;
    const char *version;
} Product;

// Change it only before any other thread starts.
extern Product product;

// What a command that a message recommends has to end with, lest it act on the wrong instance:
// " --instance NAME", or nothing for the default one.
typedef struct {
    char text[128];
} InstanceOption;

InstanceOption instance_option_for(const char *name);
// For the instance that this process serves or addresses.
const char *instance_option(void);
// Likewise before any other thread asks.
void instance_option_set(const char *name);

#endif
