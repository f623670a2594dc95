@echo off
rem Makes a double click on a .vfxrepro file open it in the Emberscope beside this script, for this user only.
setlocal
set "program=%~dp0emberscope.exe"
set "classes=HKCU\Software\Classes"
rem Late expansion keeps a character such as an ampersand in the folder's name from being read as a command.
setlocal EnableDelayedExpansion
reg add "%classes%\.vfxrepro" /ve /d "Emberscope.Repro" /f >nul
if errorlevel 1 goto failed
reg add "%classes%\Emberscope.Repro" /ve /d "Emberscope repro" /f >nul
if errorlevel 1 goto failed
reg add "%classes%\Emberscope.Repro\DefaultIcon" /ve /d "\"!program!\",0" /f >nul
if errorlevel 1 goto failed
reg add "%classes%\Emberscope.Repro\shell\open\command" /ve /d "\"!program!\" \"%%1\"" /f >nul
if errorlevel 1 goto failed
echo A double click on a .vfxrepro file now opens it in Emberscope.
pause
exit /b 0

:failed
echo Windows refused the change. Right-click a .vfxrepro file and choose "Open with" instead.
pause
exit /b 1
