/* A plugin for qemu-user 7.2, which counts the guest's instructions.
 * Each getppid() of the guest writes the count so far to the file that $INSTRUCTIONS names. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* Debian ships no qemu-plugin.h. */
size_t qemu_plugin_tb_n_insns(void *block);
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation, void *sum, uint64_t step);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, void *));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, void (*)(uint64_t, unsigned, int64_t));

enum { ADD = 0, GETPPID = 173 };
int qemu_plugin_version = 1;
static uint64_t count;
static int file;

static void on_translation(uint64_t id, void *block) {
    qemu_plugin_register_vcpu_tb_exec_inline(block, ADD, &count, qemu_plugin_tb_n_insns(block));
}

static void on_system_call(uint64_t id, unsigned cpu, int64_t number) {
    if (number == GETPPID && pwrite(file, &count, sizeof count, 0) != sizeof count)
        abort();
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    file = open(getenv("INSTRUCTIONS"), O_WRONLY | O_CREAT, 0600);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
    return file < 0;
}
