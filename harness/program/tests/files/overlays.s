# Two overlays at one address, a third elsewhere with a rival, and resident code right behind them.
.set noreorder
.macro fn name, section, value
.section \section,"ax"
.globl \name
.type \name,@function
\name: jr $31
 li $2,\value
.size \name,.-\name
.endm
fn main, .main, 7
fn town_id, .town, 1
fn cave_id, .cave, 2
fn cave_depth, .cave, 20
fn after, .after, 9
fn aee_id, aee.bin, 3
fn aew_id, aew.bin, 4

.section .town_bss,"aw",@nobits
.globl people
people: .space 8
