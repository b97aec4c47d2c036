/* Opsmith: fast, exact tensor operators. This header is the whole public API. */
#ifndef OPSMITH_OPSMITH_H
#define OPSMITH_OPSMITH_H

#include "opsmith/base.h"
#include "opsmith/context.h"
#include "opsmith/filter.h"
#include "opsmith/gradients.h"
#include "opsmith/operators.h"
#include "opsmith/registry.h"
#include "opsmith/tensor.h"

#endif
