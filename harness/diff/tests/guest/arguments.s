# Functions that use their arguments in each way that matters. They are given ones, so a branch on
# zero is never taken.
	.set noreorder
	.macro function name
	.globl \name
	.type \name, @function
\name:
	.endm
	.macro return
	jr $31
	nop
	.endm

function fill
	return
function first
	jr $31
	move $2, $4
function sum
	jr $31
	addu $2, $4, $5
function third
	jr $31
	move $2, $6
function second_and_third
	jr $31
	addu $2, $5, $6
function second_to_fourth
	addu $2, $5, $6
	jr $31
	addu $2, $2, $7
function float_sum
	jr $31
	add.s $f0, $f12, $f13
function second_float
	jr $31
	mov.s $f0, $f13
function mixed
	mov.s $f0, $f13
	jr $31
	move $2, $4
function saves
	sd $5, -8($29)
	jr $31
	move $2, $4
function follows
	beqz $4, 1f
	nop
	return
1:	jr $31
	lw $2, 0($5)
function adds_to_sp
	jr $31
	addu $2, $29, $5
function merges
	jr $31
	movn $5, $4, $4
function overwrites
	li $5, 1
	jr $31
	addu $2, $4, $5
function sets_in_slot
	beqz $4, 1f
	li $5, 1
1:	jr $31
	move $2, $5
function sets_in_likely_slot
	beqzl $4, 1f
	li $5, 1
1:	jr $31
	move $2, $5
function falls_through
	beqz $4, 1f
	nop
	move $2, $5
1:	return
function jumps_over
	b 1f
	nop
	move $2, $5
1:	return
function sets_on_one_way
	beqz $4, 1f
	nop
	li $5, 1
	nop
1:	jr $31
	move $2, $5
function sets_each_on_one_way
	beqz $4, 1f
	nop
	b 2f
	li $5, 1
1:	li $6, 1
2:	nop
	jr $31
	move $2, $5
function reads_after_call
	move $16, $31
	jal fill
	nop
	jr $16
	move $2, $5
function reads_float_after_call
	move $16, $31
	jal fill
	move $2, $5
	jr $16
	mov.s $f0, $f12
function passes_on
	j sum
	nop
function passes_to_hook
	j hooked
	nop
function hooked
	jr $31
	move $2, $5
function third_on_one_way
	beqz $4, 1f
	nop
	move $2, $6
1:	return
function ninth
	jr $31
	lw $2, 0($29)
function changes_in_place
	xori $5, $5, 77
	jr $31
	move $2, $5
function subtracts_in_place
	jr $31
	subu $5, $5, $4
function cancels
	jr $31
	xor $5, $5, $5
