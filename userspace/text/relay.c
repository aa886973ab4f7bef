// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sched.h>
#include <signal.h>

#include "relay.h"

#define STACK_BYTES (512 << 10)

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void *run_producer(void *argument)
{
	struct relay *relay = argument;
	bool more = true;

	/* The consumer leaves @next alone until it has had a slot from here. */
	for (unsigned int slot = relay->next; more; slot++) {
		wait_for(&relay->empty);
		more = relay->produce(relay->data, slot % RELAY_SLOTS);
		sem_post(&relay->full);
	}
	return NULL;
}

void relay_run_ahead(struct relay *relay)
{
	pthread_attr_t attributes;
	cpu_set_t cores;
	sigset_t signals;

	if (relay->threaded || sched_getaffinity(0, sizeof(cores), &cores) ||
	    CPU_COUNT(&cores) == 1)
		return;
	sem_init(&relay->empty, 0, RELAY_SLOTS - relay->holding);
	sem_init(&relay->full, 0, 0);
	/* Signals are for the consumer, which decides what to keep. */
	sigfillset(&signals);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &signals);
	/* Left alone, two threads that wake each other often end up on one core. */
	CPU_CLR(sched_getcpu(), &cores);
	pthread_attr_setaffinity_np(&attributes, sizeof(cores), &cores);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	relay->threaded = true;
	if (pthread_create(&relay->thread, &attributes, run_producer, relay))
		relay->threaded = false;
	pthread_attr_destroy(&attributes);
}

int relay_next(struct relay *relay)
{
	if (relay->threaded) {
		if (relay->holding)
			sem_post(&relay->empty);
		relay->holding = !sem_wait(&relay->full);
		if (!relay->holding)
			return -1;
		return relay->next++ % RELAY_SLOTS;
	}
	/* One slot does, and stays in the cache. */
	relay->produce(relay->data, 0);
	relay->holding = true;
	relay->next = 1;
	return 0;
}

void relay_drain(struct relay *relay)
{
	for (int i = 1; relay->threaded && i < RELAY_SLOTS; i++)
		wait_for(&relay->empty);
	for (int i = 1; relay->threaded && i < RELAY_SLOTS; i++)
		sem_post(&relay->empty);
}

void relay_stop(struct relay *relay)
{
	if (!relay->threaded)
		return;
	pthread_cancel(relay->thread);
	pthread_join(relay->thread, NULL);
	relay->threaded = false;
}
