	.set noreorder
	.section .header, "a"
	.word 0x80371240
	.section .boot, "ax"
	break
	.section .assets, "a"
	.word 7

	.text
	.globl start
start:	lui $v0, %hi(halves)
	jr $ra
	lh $v0, %lo(halves)($v0)
	.data
halves:	.half 0x1234, 0x5678

	.section .town, "ax"
town:	jr $ra
	li $v0, 1
	.section .cave, "ax"
cave:	jr $ra
	li $v0, 2
