/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A producer that runs ahead of its consumer, on a second core, through a ring
 * of slots. A short job, or one with a single core, never starts the thread: the
 * producer is then called when the consumer asks.
 */
#ifndef RELAY_H
#define RELAY_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

#define RELAY_SLOTS 4

/**
 * struct relay - starts as zeros but for the first two
 * @produce: fills the numbered slot; false if that is the last
 * @data: for it
 * @next: slot for the consumer, counting up
 * @holding: the consumer has the one before
 * @threaded: the rest are in use
 * @thread: the producer's
 * @empty: slots
 * @full: slots
 */
struct relay {
	bool (*produce)(void *data, unsigned int slot);
	void *data;
	unsigned int next;
	bool holding, threaded;
	pthread_t thread;
	sem_t empty, full;
};

/* Give back the last slot and get the next; -1 if a signal came first. */
int relay_next(struct relay *relay);

/* The job has turned out long. Call between slots, unless the last has come. */
void relay_run_ahead(struct relay *relay);

/* For the producer: wait until every slot before its own has been given back. */
void relay_drain(struct relay *relay);

/* Stop the producer, wherever it is waiting. */
void relay_stop(struct relay *relay);

#endif /* RELAY_H */
