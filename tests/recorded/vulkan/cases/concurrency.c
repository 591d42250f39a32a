// Cases with several threads, devices and instances.
#include <pthread.h>

#include "helpers.h"

enum { THREADS = 4, STEPS = 3 };

typedef struct {
    Gpu gpu;
    uint32_t seed;
    Job job;
    pthread_t thread;
} Worker;

static void *work(void *argument) {
    Worker *worker = argument;
    create_pools(&worker->gpu);
    worker->job = create_job(&worker->gpu, worker->seed);
    for (uint32_t add = 0; add < STEPS; add++) {
        run_job(&worker->gpu, &worker->job, add);
    }
    return NULL;
}

// Each thread creates, records and submits a job of its own, on one queue.
void case_threads(Gpu *gpu) {
    Worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (Worker){*gpu, .seed = i};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) {
            fail("a thread could not start");
        }
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        check_buffer("target", &workers[i].job.target);
        destroy_owned(&workers[i].gpu);
    }
}

// Two devices take turns. The first goes on after the other has been closed.
static void take_turns(Gpu *first, Gpu *other, void (*close_other)(Gpu *)) {
    Job first_job = create_job(first, 1);
    Job other_job = create_job(other, 2);
    for (uint32_t add = 1; add <= 2; add++) {
        run_job(first, &first_job, add);
        run_job(other, &other_job, add);
    }
    check_buffer("other", &other_job.target);
    close_other(other);
    run_job(first, &first_job, 3);
    check_buffer("first", &first_job.target);
}

void case_devices(Gpu *gpu) {
    Gpu other = open_device(gpu);
    take_turns(gpu, &other, close_device);
}

// After the turns, every instance is destroyed. That unloads the layers, before a new instance loads them again.
void case_instances(Gpu *gpu) {
    Gpu other = open_gpu(VULKAN_1_3);
    take_turns(gpu, &other, close_gpu);
    close_gpu(gpu);
    *gpu = open_gpu(VULKAN_1_0);
    Job job = create_job(gpu, 3);
    run_job(gpu, &job, 1);
    check_buffer("last", &job.target);
}
