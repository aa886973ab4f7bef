// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "error.h"

#define DEVICE "/dev/bitbloom"
#define OR_A_FILE "or name a file, such as ./NAME, which needs no module"

static bool setting_has(const char *path, const char *wanted)
{
	FILE *file = fopen(path, "re");
	char line[128];
	bool has;

	if (!file)
		return false;
	has = fgets(line, sizeof(line), file) && strstr(line, wanted);
	fclose(file);
	return has;
}

/* Secure Boot turns on one or the other, depending on the distribution. */
static bool modules_must_be_signed(void)
{
	static const char lockdown[] = "/sys/kernel/security/lockdown";

	return setting_has("/sys/module/module/parameters/sig_enforce", "Y") ||
	       setting_has(lockdown, "[integrity]") ||
	       setting_has(lockdown, "[confidentiality]");
}

static int open_device(void)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == EACCES || errno == EPERM)
		return bb_fail(EACCES,
			       "no permission to open " DEVICE
			       ": use sudo, join the group that owns it, " OR_A_FILE);
	if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
		return bb_fail(errno, "cannot open " DEVICE ": %m");
	if (!access("/sys/module/bitbloom", F_OK))
		return bb_fail(
			ENODEV,
			"the module is loaded, but there is no " DEVICE
			" here: pass the device into this container, " OR_A_FILE);
	if (modules_must_be_signed())
		return bb_fail(
			ENODEV,
			"the module is not loaded, and this kernel refuses unsigned modules (Secure Boot): sign it, enrol the key with 'mokutil --import' and load it, " OR_A_FILE);
	return bb_fail(
		ENODEV,
		"the module is not loaded: run 'sudo modprobe bitbloom', " OR_A_FILE);
}

static int ask_reason(int fd, const char *label, int code)
{
	struct bitbloom_ioc_reason reason = { .size = sizeof(reason) };

	if (ioctl(fd, BITBLOOM_IOC_REASON, &reason) || !reason.out_text[0])
		return bb_fail(code, "%s: %s", label, strerror(code));
	return bb_fail(code, "%s: %s", label, reason.out_text);
}

int bb_device_call(int fd, const char *label, unsigned long command,
		   void *argument)
{
	if (!ioctl(fd, command, argument))
		return 0;

	switch (errno) {
	case ENOENT:
		return bb_fail(ENOENT, "the kernel has no object named %s",
			       label);
	case EEXIST:
		return bb_fail(EEXIST, "%s exists already", label);
	case EIDRM:
		return bb_fail(EIDRM, "%s has been destroyed", label);
	case EBUSY:
		return bb_fail(EBUSY,
			       "%s is in use by a tracked disk, a firewall rule or another module; release it first (until then it can only be swapped with, or loaded from, one of the same shape)",
			       label);
	case ESTALE:
		return bb_fail(ESTALE,
			       "%s keeps being changed by another program; try again when that has finished",
			       label);
	case EPERM:
		return bb_fail(EPERM,
			       "%s: only root may reach other users' objects",
			       label);
	case EXDEV:
		return bb_fail(EXDEV,
			       "%s: objects of different users cannot be swapped",
			       label);
	case EDQUOT:
		return bb_fail(EDQUOT,
			       "%s would pass the module's memory limit: destroy an object, raise limit_mb or user_limit_mb in /sys/module/bitbloom/parameters, or use a file",
			       label);
	case ENOMEM:
		return bb_fail(ENOMEM,
			       "%s: the machine or this cgroup has too little free memory; make a smaller object, or destroy another",
			       label);
	default:
		return ask_reason(fd, label, errno);
	}
}

/* Open the device and make one call. Returns the descriptor. */
static int first_call(const char *label, unsigned long command, void *argument)
{
	int fd = open_device();
	int err = fd < 0 ? fd : bb_device_call(fd, label, command, argument);

	if (err && fd >= 0)
		close(fd);
	return err ?: fd;
}

static int done_with(int fd)
{
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int bb_device_open(const struct bb_location *location)
{
	struct bitbloom_ioc_name call = { .size = sizeof(call),
					  .name = location->name };

	return first_call(location->text, BITBLOOM_IOC_OPEN, &call);
}

int bb_device_create(const struct bb_location *location,
		     const struct bitbloom_header *image, u64 size, bool replace)
{
	struct bitbloom_ioc_create call = {
		.size = sizeof(call),
		.flags = replace ? BITBLOOM_CREATE_REPLACE : 0,
		.name = location->name,
		.image = bb_pointer(image),
		.image_size = size,
	};

	return first_call(location->text, BITBLOOM_IOC_CREATE, &call);
}

int bb_device_version(const struct bb_location *location, u64 *version)
{
	struct bitbloom_ioc_info info = {};
	int fd = bb_device_open(location);
	int err = fd < 0 ? fd : bb_ioctl(fd, location->text, INFO, &info);

	*version = info.out_version;
	done_with(fd);
	return err;
}

int bb_device_update(const struct bb_location *location,
		     const struct bb_image *image, u64 if_version)
{
	struct bitbloom_ioc_create call = {
		.size = sizeof(call),
		.flags = BITBLOOM_CREATE_IF_VERSION,
		.name = location->name,
		.image = bb_pointer(image->header),
		.image_size = image->size,
		.if_version = if_version,
	};

	return done_with(first_call(location->text, BITBLOOM_IOC_CREATE, &call));
}

int bb_device_exists(const struct bb_location *location)
{
	int err = done_with(bb_device_open(location));

	return err == -ENOENT ? 0 : err ?: 1;
}

int bb_device_swap(const struct bb_location *a, const struct bb_location *b)
{
	struct bitbloom_ioc_swap call = { .size = sizeof(call),
					  .names = { a->name, b->name } };

	/* Opening the first tells which of the two is missing, if one is. */
	return done_with(bb_device_open(a)) ?:
		       done_with(first_call(b->text, BITBLOOM_IOC_SWAP, &call));
}

int bb_device_destroy(const struct bb_location *location)
{
	struct bitbloom_ioc_name call = { .size = sizeof(call),
					  .name = location->name };
	int err;

	/* nftables lets go of a deleted rule's object a moment after it returns. */
	for (int tries = 25;; usleep(20000)) {
		err = done_with(first_call(location->text, BITBLOOM_IOC_DESTROY,
					   &call));
		if (err != -EBUSY || !--tries)
			return err;
	}
}

int bitbloom_bpf_hold(const char *name, unsigned int flags, uint32_t *id)
{
	struct bitbloom_ioc_hold call = { .size = sizeof(call),
					  .flags = flags ? BITBLOOM_HOLD_WRITE :
							   0 };
	struct bb_location location;
	int fd, result = bb_locate(name, flags, BITBLOOM_WRITE, &location);

	if (result)
		return result;
	if (location.kind != BB_IN_KERNEL || location.name.owner)
		return bb_fail(EINVAL,
			       "BPF programs can use only root's objects in the kernel, not %s",
			       name);
	fd = open(DEVICE "-bpf", O_RDWR | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return bb_fail(
			ENODEV,
			"there are no bitbloom kfuncs: run 'modprobe bitbloom_bpf'. It loads only if it was built with module BTF, which needs pahole and the kernel's vmlinux; Debian's 6.12 headers have that, and its 6.1 headers do not");
	if (fd < 0)
		return bb_fail(errno, "cannot open " DEVICE "-bpf: %m");

	memcpy(call.name, location.name.text, sizeof(call.name));
	result = ioctl(fd, BITBLOOM_IOC_BPF_HOLD, &call);
	if (result < 0) {
		result = bb_fail(errno,
				 "cannot hold root's object %s for BPF: %m",
				 name);
		close(fd);
		return result;
	}
	*id = result;
	return fd;
}

int bitbloom_list(unsigned int flags,
		  int (*visit)(const char *where, void *data), void *data)
{
	struct bitbloom_ioc_name call = { .flags = flags };
	char where[BITBLOOM_NAME_SIZE + 16];
	int fd = open_device();
	int err;

	if (fd < 0)
		return fd;
	do {
		err = bb_ioctl(fd, "the list", LIST, &call);
		if (err) {
			err = err == -ENOENT ? 0 : err;
			break;
		}
		snprintf(where, sizeof(where), "%u:%s", call.name.owner,
			 call.name.text);
		err = visit(call.name.flags ? where : call.name.text, data);
	} while (!err);
	close(fd);
	return err;
}
