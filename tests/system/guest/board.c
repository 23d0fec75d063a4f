// A stand-in for a Raspberry Pi 4: its name, and a GPIO chip with its header's label.
// Each change of an output goes to the kernel's log, and so to the host, even at a power cut.
#include <linux/gpio/driver.h>
#include <linux/gpio/machine.h>
#include <linux/leds.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#define LABEL "pinctrl-bcm2711"

// Sets of pins, one bit each. An input is high unless it is grounded.
static unsigned long driven, high, grounded;
module_param(high, ulong, 0444);
module_param(grounded, ulong, 0644);

// The parameters of the gpio-led overlay.
static int gpio = -1;
static char *label;
module_param(gpio, int, 0444);
module_param(label, charp, 0444);

static void set(struct gpio_chip *chip, unsigned int pin, int level)
{
	if (test_bit(pin, &high) != !!level)
		pr_crit("GPIO %u is %d at %llu ns\n", pin, !!level, ktime_get_ns());
	assign_bit(pin, &high, level);
}

static int get(struct gpio_chip *chip, unsigned int pin)
{
	return test_bit(pin, &driven) ? test_bit(pin, &high) : !test_bit(pin, &grounded);
}

static int make_output(struct gpio_chip *chip, unsigned int pin, int level)
{
	set_bit(pin, &driven);
	set(chip, pin, level);
	return 0;
}

static int make_input(struct gpio_chip *chip, unsigned int pin)
{
	clear_bit(pin, &driven);
	set(chip, pin, 0);
	return 0;
}

static struct gpio_chip header = {
	.label = LABEL, .owner = THIS_MODULE, .base = -1, .ngpio = 28, .get = get, .set = set,
	.direction_input = make_input, .direction_output = make_output,
};
static struct gpiod_lookup_table wiring = { .dev_id = "leds-gpio", .table = { {}, {} } };
static struct gpio_led led;
static struct gpio_led_platform_data leds = { .num_leds = 1, .leds = &led };

static int show_model(struct seq_file *file, void *unused)
{
	seq_puts(file, "Raspberry Pi 4 Model B Rev 1.5");
	return 0;
}

static int __init start(void)
{
	int error = gpiochip_add_data(&header, NULL);

	if (IS_ENABLED(CONFIG_ARM64))  // where this is a link to the emulator's own tree
		remove_proc_entry("device-tree", NULL);
	proc_create_single("model", 0444, proc_mkdir("device-tree", NULL), show_model);
	if (error || gpio < 0)
		return error;
	led.name = label;
	wiring.table[0] = GPIO_LOOKUP_IDX(LABEL, gpio, NULL, 0, GPIO_ACTIVE_HIGH);
	gpiod_add_lookup_table(&wiring);
	return PTR_ERR_OR_ZERO(platform_device_register_data(NULL, "leds-gpio", PLATFORM_DEVID_NONE,
							     &leds, sizeof(leds)));
}
module_init(start);
MODULE_DESCRIPTION("A stand-in for a Raspberry Pi's header");
MODULE_LICENSE("GPL");
